"""Slots that several patterns share."""

NOUN = "WORD&!FUNCTION"
ANY_SCALE = "SCALE|SHORT_SCALE"
# Lower-case, these months are ordinary words.
NAMED_MONTH = "MONTH&!LOWER"
SURE_MONTH = "MONTH&!may|march|mar"
NAME = "TITLE&!FUNCTION"
