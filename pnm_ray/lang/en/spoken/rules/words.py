"""Notes, fragments, names, abbreviations and capitals."""

from pnm_ray.lang.en.spoken.rules.slots import NAME

NOTES = [
    ("OPEN [citation|clarification|verification] needed CLOSE", ""),
    ("OPEN citation|clarification|verification [needed] CLOSE", ""),
    ("OPEN [note|nb|n] INTEGER CLOSE", ""),
    ("OPEN note|nb|n [INTEGER] CLOSE", ""),
]

FRAGMENTS = [
    ("[STUTTER] HYPHEN STUTTER HYPHEN STUTTER HYPHEN {WORD&!STUTTER}", "{begun}"),
    ("[STUTTER] HYPHEN STUTTER HYPHEN {WORD&!STUTTER}", "{begun}"),
    ("[STUTTER] HYPHEN {WORD}", "{begun}"),
    ("[FRAGMENT&LETTER&!a|i] HYPHEN ,? and|or|to", "{letters}"),
    ("[FRAGMENT] HYPHEN|-- ,? {WORD&LOWER}", "{begun}"),
    ("[FRAGMENT&!CAPS] HYPHEN|-- ,? {WORD}", "{begun}"),
]

NAMES = [
    ("RANK TITLE? TITLE [ROMAN|ROMAN_LETTER&!i]", "the {roman_ordinal}"),
    ("MONARCH&!LOWER [ROMAN|ROMAN_LETTER&!i] !.", "the {roman_ordinal}"),
    ("MONARCH&!LOWER [ROMAN|ROMAN_LETTER] . !TITLE", "the {roman_ordinal}"),
    ("MONARCH|GIVEN_NAME&!LOWER TITLE&!NUMBERED? [ROMAN]", "the {roman_ordinal}"),
    ("RANK TITLE [i]", "the first"),
    ("MONARCH&TITLE [i&CAPS] MARK|of|in|and|to|from|is|has|reigned|ruled|died|became", "the first"),
    ("!told|tell|asked|said MONARCH&TITLE [i&CAPS] was", "the first"),
    ("NUMBERED .? [ROMAN]", "{roman}"),
    ("world war [ROMAN_LETTER]", "{roman}"),
    ("!DETERMINER|that NUMBERED&TITLE [ROMAN_LETTER]", "{roman}"),
    ("NUMBERED [ROMAN_LETTER] MARK|of|and|or|is|in|diabetes|trial|trials|error", "{roman}"),
    (f"{NAME} [iv|xx|xxx&CAPS]", "{roman}"),
    ("ROMAN ,|and|or|to|DASH [iv&CAPS]", "{roman}"),
    ("[BEFORE_NAME&TITLE] . TITLE|LETTER", "{title}"),
    ("[gen|col|sen|gov|rev|ft|maj&TITLE] TITLE&!FUNCTION", "{title}"),
    ("!AMOUNT [BEFORE_NUMBER&!no|art|fig|figs|pop|max|rep|chap|apt] . NUMBER|PHONE", "{before_number}"),
    ("[no|art|fig|figs|pop|apt&!LOWER] . NUMBER", "{before_number}"),
    ("!say|said|says|or [no|fig] . INTEGER !TITLE", "{before_number}"),
    ("[vol|pp|pg|ext|tel|ch|apt|fig|mk] :? NUMBER|PHONE|ROMAN", "{before_number}"),
    ("TITLE|CAPS [v&LOWER] .? TITLE|CAPS", "versus"),
    ("[v&LOWER&AFFIX] SERIAL|VERSION", "version"),
    ("TITLE|AMPERSAND [co&TITLE] !HYPHEN", "company"),
    ("[feat|ft&LOWER] . TITLE&!FUNCTION", "featuring"),
    ("[used] !to", "used"),
    ("[re] HYPHEN|:", "re/prefix"),
    ("[bi] HYPHEN LOWER", "bi/prefix"),
    ("[tri] HYPHEN", "tri/prefix"),
    ("[de] HYPHEN LOWER", "de/prefix"),
    ("' [em|cause|til|tis|twas|bout&LOWER]", "'{text}"),
    ("rock|guns|fish ' [n] '", "n/and"),
    ("rock|guns [n] '|roll|roses", "n/and"),
]

CAPITALS = [
    ("LETTER AMPERSAND [ms|as|bs|ds&TITLE]", "{letter}'s"),
    ("[at&CAPS] AMPERSAND t", "{letters}"),
    ("the [us|un|la|who&CAPS]", "{letters}"),
    ("SHOUTED|i|a&CAPS ,|HYPHEN? [UNSURE]", "{shouted}"),
    ("!LOWER [UNSURE] ,|HYPHEN? SHOUTED", "{shouted}"),
    ("!LOWER [UNSURE] UNSURE|i|a&CAPS SHOUTED", "{shouted}"),
    ("SHOUTED UNSURE [UNSURE]", "{shouted}"),
    ("vitamin|plan|type|grade|option|letter|hepatitis|exhibit|serie|class|group [a&CAPS]", "A"),
    ("[a] )|=|+|AMPERSAND|^|POWER|/|*|#|♭|♯", "A"),
    ("[a] EDGE|.|: !.", "A"),
    ("AMPERSAND|/|+|= [a&CAPS]", "A"),
    ("[a&CAPS] ,|is|and|or|to|was|has|of|in|vs|for&!CAPS", "A"),
    ("[a] ,|and|or|to b|e", "A"),
    ("letter|letters|vowel [a] MARK|is|and|or", "A"),
    ("[a&CAPS] HYPHEN !a", "A"),
    ("LOWER [a&CAPS] !TITLE|CAPS", "A"),
    (f"{NAME} [a&CAPS] LOWER", "A"),
    ("HYPHEN [a&CAPS] !HYPHEN", "A"),
]

# The stops that close an abbreviation, and so are no punctuation.
ABBREVIATING_STOPS = [
    "ABBREVIATION [.] LOWER|,|NUMBER|;|)|HYPHEN",
    "TITLE_OF_NAME|BEFORE_NAME&TITLE [.] TITLE|CAPS",
    "LETTER&CAPS&!i [.] TITLE|LETTER&!FUNCTION",
    "vs|v|PHRASE [.] WORD|NUMBER|,",
    "MONTH|WEEKDAY|BEFORE_NUMBER&!may|march|april|june|july|august [.] NUMBER|DAY_ORDINAL|LOWER",
]
