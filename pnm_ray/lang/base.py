"""A language: all that any job may ask about one. Its module imports nothing heavy, since every job lists them all."""

import copy
import inspect
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress, repeat
from operator import is_not
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Self

from pnm_ray.errors import PnmError, RowError, require_extra
from pnm_ray.inventory import Inventory
from pnm_ray.lang.options import LabelOptions
from pnm_ray.phones import FORMATS, Notation

if TYPE_CHECKING:
    from pnm_ray.kit.records import Sentence
    from pnm_ray.lang.decoding import Decoding
    from pnm_ray.lang.labeller import Labeller
    from pnm_ray.lang.phone_reader import PhoneReader
    from pnm_ray.lang.readings import Word
    from pnm_ray.lexicon.entry import Entry
    from pnm_ray.text.grammar import Grammar


class Language:
    """The default needs only data: a tag, a name, an inventory, an alphabet, and a dictionary or a tagger.

    Phones are passed as one string with spaces between them, and with their marks of stress or tone.
    """

    # In BCP 47's form. The variety that a bare code stands for has that code as its tag.
    tag: str
    # In English.
    name: str
    # Its other codes, tags and names.
    aliases: tuple[str, ...] = ()
    inventory: Inventory
    # The lower-case letters that `pronounce` can read. With `'` or `-`, it is given words that hold them whole.
    alphabet: str = ""
    # The phones of each letter's name. Without them, initialisms are read as words.
    letter_names: Mapping[str, str] = MappingProxyType({})
    # Words such as "uh", which the aligner lets last as long as their sound does.
    hesitations: tuple[str, ...] = ("eh", "ehm", "hm", "hmm", "mm", "äh", "ähm")
    # The kit model that guesses unknown words: a shipped one's name, or a folder.
    tagger: str | None = None
    # The package's extra that labelling needs, and that extra's modules.
    requires: tuple[str, ...] = ()
    # The distributions whose dictionaries it reads. An output is not resumed under other versions of them.
    libraries: tuple[str, ...] = ()

    rule_sets: tuple[str, ...] = ("spoken",)
    formats: tuple[str, ...] = FORMATS
    # What `--words` adds to each word, as text.
    word_fields: tuple[str, ...] = ()
    # A worker's rough time to label a megabyte.
    seconds_per_megabyte = 0.3

    @property
    def code(self) -> str:
        return self.tag.partition("-")[0]

    @property
    def locale(self) -> str:
        """Its name in CLDR."""
        return self.tag.replace("-", "_")

    @property
    def data(self) -> Path:
        return Path(inspect.getfile(type(self))).parent / "data"

    def __repr__(self) -> str:
        return f"<{self.name}>"

    def describe(self) -> dict[str, object]:
        """What `pnm_ray.languages` says of it."""
        return {
            "tag": self.tag,
            "name": self.name,
            "phones": "ARPABET" if self.inventory.is_arpabet else "IPA",
            "inventory": list(self.inventory.phones),
            "formats": [name for name in self.formats if self.inventory.is_arpabet or name not in ("tokens", "ids")],
            "rules": list(self.rule_sets),
            "extra": self.requires[0] if self.requires else None,
            "language_model": self.language_model is not None,
        }

    def with_tagger(self, folder: str) -> Self:
        """The language with a retrained tagger in place of its own."""
        language = copy.copy(self)
        language.tagger = folder
        return language

    # Labelling.

    def notation(self, options: LabelOptions) -> Notation:
        """How phones are written under these options. Raises if they do not suit the language."""
        if options.rules not in self.rule_sets:
            raise PnmError(f"{self.name} has no rules {options.rules!r}; choose from {', '.join(self.rule_sets)}")
        if options.format not in self.formats:
            raise PnmError(f"{self.name} has no format {options.format!r}; choose from {', '.join(self.formats)}")
        if options.punctuation and options.format in ("tokens", "ids"):
            raise PnmError(f"the {options.format} format has no punctuation; use --punctuation with plain or ipa")
        return Notation(
            format=options.format,
            stress=options.stress,
            start_end=options.start_end,
            silence=options.silence,
            arpabet=self.inventory.is_arpabet,
        )

    def check_installed(self) -> None:
        if self.requires:
            require_extra(*self.requires)

    def labeller(self, options: LabelOptions) -> "Labeller":
        from pnm_ray.lang.spaced import SpacedLabeller

        return SpacedLabeller(self, options)

    def grammar(self) -> "Grammar | None":
        """How numbers and abbreviations are said. Without one, numbers are skipped."""
        from pnm_ray.text.cldr import has_numbers
        from pnm_ray.text.grammar import Grammar

        return Grammar(self.locale) if has_numbers(self.locale) else None

    def spelling(self, written: str) -> str:
        """The key by which lexicons know a written word."""
        return unicodedata.normalize("NFC", written.lower()).replace("’", "'")

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        """By `spelling`, pronunciations joined by `|`: those of data/exceptions.tsv, or else of data/lexicon.npz."""
        from pnm_ray.lexicon.shipped import load_dictionary

        compiled, listed = self.data / "lexicon.npz", self.data / "exceptions.tsv"
        entries = load_dictionary(compiled) if compiled.exists() else {}
        entries.update(self._read_entries(str(listed), lambda *_: 0) if listed.exists() else {})
        return entries

    def guess(self, words: list[str]) -> Sequence[str]:
        """The phones of words that the dictionary lacks, all in the alphabet. A word with none is skipped."""
        from pnm_ray.kit.tagger import Tagger

        return (
            [" ".join(phones) for phones in Tagger.load(self.tagger).words(words)] if self.tagger else [""] * len(words)
        )

    def pronounce(self, words: list[str]) -> "Sequence[Word]":
        """Each word's usual reading, from the dictionary or else by `guess`."""
        from pnm_ray.lang.readings import DICTIONARY, MODEL, words_of

        entries = list(map(self.dictionary.get, words))
        unknown = [word for word, entry in zip(words, entries, strict=True) if entry is None]
        guessed = iter(words_of(unknown, self.guess(unknown) if unknown else (), repeat(MODEL)))
        usual = [entry.partition("|")[0] for entry in entries if entry is not None]
        known = iter(words_of(compress(words, map(is_not, entries, repeat(None))), usual, repeat(DICTIONARY)))
        return [next(guessed if entry is None else known) for entry in entries]

    def respell(self, word: str) -> str | None:
        """A word that has letters from outside the alphabet, in the alphabet. None skips it."""
        from pnm_ray.text.letters import in_alphabet

        return in_alphabet(word, self.alphabet)

    def is_initialism(self, written: str) -> bool:
        """Whether a word in capitals, or without a vowel, is said letter by letter."""
        from pnm_ray.text.letters import looks_unsayable

        return self.spelling(written) not in self.dictionary and looks_unsayable(written)

    def compound(self, parts: Sequence[str], letters: bool = False) -> str:
        """The phones of one word from those of its parts, or of its `letters`. The last part has the main stress."""
        return " ".join([*(part.replace("ˈ", "ˌ") for part in parts[:-1]), *parts[-1:]])

    # Users' lexicons.

    def read_phones(self, word: str, written: str) -> list[str]:
        """A word's phones as another lexicon writes them."""
        return self.inventory.parse(written)

    def own_lexicon(self, url: str | None) -> dict[str, str]:
        """A user's lexicon, in the form of `dictionary`. None gives an empty one."""
        return self._read_entries(url, self._familiarity) if url else {}

    def _familiarity(self, word: str, phones: str) -> int:
        """The place of these phones among the dictionary's for the word, or a place after them all."""
        known = self.inventory.unmarked(self.dictionary.get(word, "")).split("|")
        phones = self.inventory.unmarked(phones)
        return known.index(phones) if phones in known else len(known)

    def _read_entries(self, url: str, familiarity: Callable[[str, str], int]) -> dict[str, str]:
        from pnm_ray.lexicon.formats import numbered_entries
        from pnm_ray.lexicon.variants import Variant, in_order

        variants: dict[str, list[Variant]] = {}
        for line, entry in numbered_entries(url):
            word, written = self.spelling(entry.word), " ".join(entry.phones)
            try:
                phones = self.read_phones(word, written)
                if " " in word or not phones:
                    raise RowError(f"{entry.word!r} is not one word with its phones")
            except RowError as error:
                advice = f"it is read as {self.name}, so give --language if it is in another"
                raise PnmError(f"{url}, line {line}: {error}; {advice}") from None
            variants.setdefault(word, []).append(Variant(written, " ".join(phones), entry.frequency))
        return in_order(variants, familiarity)

    # Decoding and scoring.

    # The n-gram model that ships, below the language's folder.
    language_model: str | None = None
    # What `pnm decode --words` adds to each word, as text.
    decoded_word_fields: tuple[str, ...] = ()
    # Sets of spellings that are one word to `pnm evaluate`.
    same_words: tuple[tuple[str, ...], ...] = ()

    @cached_property
    def phone_reader(self) -> "PhoneReader":
        if self.inventory.is_arpabet:
            from pnm_ray.lang.arpabet_reader import ArpabetReader

            return ArpabetReader()
        from pnm_ray.lang.phone_reader import PhoneReader

        return PhoneReader(self.inventory)

    def decoding(self) -> "Decoding":
        from pnm_ray.lang.decoding import Decoding

        return Decoding(self)

    # Training taggers.

    def entries(self) -> "list[Entry]":
        """The shipped lexicon, for `pnm kit prepare --lexicon shipped`."""
        from pnm_ray.lexicon.entry import Entry
        from pnm_ray.lexicon.formats import cmudict_lemma

        variants = ((word, phones) for word, entry in self.dictionary.items() for phones in entry.split("|"))
        return [Entry(word, tuple(phones.split()), cmudict_lemma(word)) for word, phones in variants]

    def conform(self, entries: "Iterable[Entry]") -> "list[Entry]":
        """Another lexicon's entries in this language's convention."""
        return [entry._replace(word=self.spelling(entry.word), lemma=self.spelling(entry.lemma)) for entry in entries]

    def tokens(self, text: str) -> list[str]:
        """A text's tokens, as the labeller cuts it."""
        from pnm_ray.text.tokens import cut

        return [token for token, _, _ in cut(text)]

    def annotator(self) -> "Callable[[Sentence], Sentence] | None":
        """What gives a treebank's tokens their phones, if the training lexicon alone cannot."""
        return None
