"""Phonemise, decode and force-align speech corpora."""

# Each function takes the place of the subpackage of its name, whose modules can still be imported in full.
from pnm_ray.alignment.api import align
from pnm_ray.decoding.api import decode
from pnm_ray.errors import PnmError, RowError
from pnm_ray.evaluation.api import evaluate
from pnm_ray.labelling.api import label

__all__ = ["PnmError", "RowError", "align", "decode", "evaluate", "label"]
