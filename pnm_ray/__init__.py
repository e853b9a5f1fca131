"""Phonemise, decode and force-align speech corpora."""

from pnm_ray.api import align, decode, evaluate, label, languages, report, segment
from pnm_ray.errors import PnmError, RowError

__all__ = ["PnmError", "RowError", "align", "decode", "evaluate", "label", "languages", "report", "segment"]
