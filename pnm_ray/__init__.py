"""Phonemise, decode and force-align speech corpora."""

from pnm_ray.api import Stream, align, decode, evaluate, label, languages, report, segment
from pnm_ray.errors import PnmError, RowError

__all__ = ["PnmError", "RowError", "Stream", "align", "decode", "evaluate", "label", "languages", "report", "segment"]
