"""`pnm_ray.align`."""

import os
from typing import Any


def align(audio: Any, text: Any = None, *, language: Any = None, prefix: str = "", **options: Any) -> Any:
    """Give word and phone times. `options` are those of `pnm align`, such as `engine` and `model`.

    `audio` is a path, a URL, base64, a file's bytes or `(array, rate)`; without `text`, a path's transcript is the
    `.lab` or `.txt` beside it. The answer is a dict of `words`, `phones`, `score` and `error`. A list of clips, with
    a list of texts and one language or a list of them, gives a list. An Arrow table or a `ray.data.Dataset` gives
    the same with those columns added.
    """
    import pyarrow as pa

    from pnm_ray.alignment.task import AlignTask
    from pnm_ray.run.api import apply_to_table, is_tabular

    options = {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in options.items()}
    if not is_tabular(audio):
        from pnm_ray.alignment.inputs.values import align_values

        return align_values(audio, text, language, options)
    if text is not None:
        raise TypeError("a table holds its own transcripts: name their column with text_column")
    if not isinstance(audio, pa.Table):
        # A worker's own working directory means nothing to the caller.
        options |= {"audio_root": options.get("audio_root") or ".", "lazy_input": True}
    return apply_to_table(AlignTask(language=language, **options), audio, prefix)
