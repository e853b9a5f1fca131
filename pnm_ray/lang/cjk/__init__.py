"""What Chinese, Cantonese, Japanese and Korean share. It is not a language itself."""
