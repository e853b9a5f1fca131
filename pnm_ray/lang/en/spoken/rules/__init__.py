"""How context changes a reading: a rule is a pattern (see text/patterns.py) and what its `[piece]` is read as.

In a reading, `{name}` is the piece in one of the forms of forms.py. Tags are defined in tags.py. Earlier rules win.
"""

from pnm_ray.lang.en.spoken.rules.dates import DATES, DURATIONS, TIMES
from pnm_ray.lang.en.spoken.rules.quantities import ARITHMETIC, MONEY, NAMED_NUMBERS, PLACES, UNITS
from pnm_ray.lang.en.spoken.rules.words import CAPITALS, FRAGMENTS, NAMES, NOTES

RULES = [
    *NOTES,
    *FRAGMENTS,
    *MONEY,
    *TIMES,
    *NAMED_NUMBERS,
    *DATES,
    *PLACES,
    *DURATIONS,
    *UNITS,
    *ARITHMETIC,
    *NAMES,
    *CAPITALS,
]
