"""Builds the data of Spanish, Italian, Portuguese, German or Russian: its network, then its lexicon.

    pip install wordfreq pymorphy3 dawg2 && pip install --no-deps olaph gruut-lang-it silero-stress
    PNM_DATA=... python -m scripts.european CODE [--lexicon-only]

Russian also needs the dictionary of Debian's festvox-ru, installed or named by FESTVOX_RU_DICT. Each language takes a
few minutes on one core. No network sees the words that `sources.is_held_out` picks; the lexicons have them.
"""

import argparse

from pnm_ray.lang import pt, registry
from scripts.european import german, italian, portuguese, russian, spanish
from scripts.european.examples import train_guesser


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("code", choices=["es", "it", "pt", "de", "ru"])
    parser.add_argument("--lexicon-only", action="store_true", help="keep the network as it is")
    arguments = parser.parse_args()
    code, trains = arguments.code, not arguments.lexicon_only
    net_path = registry.find(code).data / "letters.npz"
    if code == "es":
        spanish.write_lexicon()
    elif code == "pt":
        varieties = [portuguese.examples(region) for region in ("brazil", "portugal")]
        if trains:
            train_guesser(varieties, portuguese.VOWELS, portuguese.RECIPE, net_path)
        for language, found in zip(pt.LANGUAGES, varieties, strict=True):
            portuguese.write_lexicon(language, found)
    elif code == "ru":
        found = russian.examples()
        if trains:
            russian.train(found, net_path)
        russian.write_lexicon(found)
    else:
        module = {"it": italian, "de": german}[code]
        found = module.examples()
        if trains:
            train_guesser([found], module.VOWELS, module.RECIPE, net_path)
        module.write_lexicon(found)


if __name__ == "__main__":
    main()
