"""Audio files with their transcripts beside them: a row for each audio file."""

from pnm_ray import storage
from pnm_ray.alignment.inputs.listing import Row, decode_text, listed_row, read_text, wrong_encoding
from pnm_ray.audio.clip import has_audio_ending

_TRANSCRIPT_ENDINGS = ("lab", "txt")
_MAX_TRANSCRIPT_BYTES = 8 << 20


def _stem(url: str) -> str:
    return url.rpartition(".")[0]


def _shown(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()


def transcripts_beside(url: str) -> list[storage.Entry]:
    endings = (*_TRANSCRIPT_ENDINGS, *map(str.upper, _TRANSCRIPT_ENDINGS))
    return [entry for ending in endings if (entry := storage.stat(f"{_stem(url)}.{ending}"))]


def unused_files(root: str, entries: list[storage.Entry]) -> list[str]:
    """The names of the files that `folder_rows` makes no use of."""
    heard = {_stem(entry.url) for entry in entries if has_audio_ending(entry.url)}

    def is_used(url: str) -> bool:
        if has_audio_ending(url) or url.lower().endswith((".lab", ".trans.txt")):
            return True
        return _stem(url) in heard and url.rpartition(".")[2].lower() in _TRANSCRIPT_ENDINGS

    return [_shown(entry.url[len(root) + 1 :]) for entry in entries if not is_used(entry.url)]


def folder_rows(root: str, entries: list[storage.Entry], encoding: str) -> list[Row]:
    """A `.lab` whose audio is gone gets a row too. A lone `.txt` is more likely a note."""
    transcripts = {
        _stem(entry.url): entry
        for ending in reversed(_TRANSCRIPT_ENDINGS)
        for entry in entries
        if entry.url.lower().endswith(f".{ending}")
    }
    audio = [entry.url for entry in entries if has_audio_ending(entry.url)]
    heard = set(map(_stem, audio))
    lone = [entry.url for stem, entry in transcripts.items() if stem not in heard]
    # LibriSpeech lists a chapter's transcripts in one file.
    listed = {
        f"{url.rpartition('/')[0]}/{line.split()[0]}": line.strip().partition(" ")[2]
        for url in lone
        if url.endswith(".trans.txt")
        for line in read_text(url, encoding).splitlines()
        if line.strip()
    }

    def row(url: str) -> Row:
        stem, transcript = _stem(url), transcripts.get(_stem(url))
        text, problem = listed.get(stem), None
        if transcript is None:
            problem = "missing transcript: no .lab or .txt file has the audio's name" if text is None else None
        elif transcript.size > _MAX_TRANSCRIPT_BYTES:
            problem = f"transcript too long: it is over {_MAX_TRANSCRIPT_BYTES >> 20} MB"
        else:
            try:
                text = " ".join(decode_text(storage.read_bytes(transcript.url), encoding).split())
            except UnicodeError:
                problem = wrong_encoding(encoding)
        if stem not in heard:
            problem = "missing audio: no audio file has the transcript's name"
        elif _shown(url) != url:
            problem = "unreadable audio: its file name is not UTF-8"
        name = _shown((transcript.url if transcript else url)[len(root) + 1 :])
        path = _shown(url) if stem in heard else None
        return listed_row(name, 1, problem, id=_stem(name), audio_filepath=path, text=text)

    return storage.map_io(row, sorted(audio + [url for url in lone if url.lower().endswith(".lab")]), root)
