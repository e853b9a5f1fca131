"""Phonemise, decode and force-align speech corpora."""

# Each function takes the place of the subpackage of its name, whose modules can still be imported in full.
from pnm_ray.align.api import align
from pnm_ray.decode.api import decode
from pnm_ray.errors import PnmError, RowError
from pnm_ray.evaluate.api import evaluate
from pnm_ray.label.api import label

__all__ = ["PnmError", "RowError", "align", "decode", "evaluate", "label"]
