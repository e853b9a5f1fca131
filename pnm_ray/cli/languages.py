"""`pnm languages`."""

from pnm_ray.api import languages

_HEADER = ("tag", "name", "phones", "label", "align", "decode")


def command() -> None:
    """List the languages, and what each supports."""
    rows = [_HEADER]
    for language in languages():
        label = f"with the {language['extra']} extra" if language["extra"] else "yes"
        decode = "yes" if language["language_model"] else "with --lm"
        rows.append((language["tag"], language["name"], language["phones"], label, label, decode))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
