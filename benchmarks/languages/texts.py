"""Makes the real text that `speed` reads, from Debian's translated manuals and books of quotations.

apt-get download debian-handbook libreoffice-help-{es,it,pt-br,de,ru} fortunes-{es,it,br,de,ru}
python -m benchmarks.languages.texts FOLDER_OF_DEBS OUTPUT_FOLDER
"""

import html
import io
import re
import subprocess
import sys
import tarfile
from collections import defaultdict
from pathlib import Path

_FOLDER = re.compile(r"/(?:help|html)/(es|it|pt|de|ru)(?:-[A-Z]{2})?/.*\.html$")
_PARAGRAPH = re.compile(r'<(?:p\b|div class="para")[^>]*>(.*?)</(?:p|div)>', re.DOTALL)
_ENGLISH = re.compile(r"\b(?:the|and|of|with|is)\b")


def paragraphs(package: Path) -> dict[str, list[str]]:
    found = defaultdict(list)
    unpacked = subprocess.run(["dpkg-deb", "--fsys-tarfile", package], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(unpacked)) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            if language := _FOLDER.search(member.name):
                page = archive.extractfile(member).read().decode()
                found[language[1]] += [html.unescape(re.sub("<[^>]+>", "", one)) for one in _PARAGRAPH.findall(page)]
            elif "/games/fortunes/" in member.name and not member.name.endswith(".dat") and "/off/" not in member.name:
                code = package.name.removeprefix("fortunes-")[:2].replace("br", "pt")
                found[code] += archive.extractfile(member).read().decode(errors="ignore").split("\n%\n")
    return found


def main(packages: Path, output: Path) -> None:
    lines: dict[str, dict[str, None]] = defaultdict(dict)
    for package in sorted(packages.glob("*.deb")):
        for code, texts in paragraphs(package).items():
            # No line is kept twice, and none that was left in English.
            kept = (" ".join(text.split()) for text in texts if len(text.split()) >= 4 and not _ENGLISH.search(text))
            lines[code] |= dict.fromkeys(kept)
    output.mkdir(exist_ok=True)
    for code, distinct in lines.items():
        (output / f"{code}.txt").write_text("\n".join(distinct) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
