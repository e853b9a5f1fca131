"""From American phones to British ones, and from either to the symbols of espeak-ng."""
