"""Whether a peer takes the same step as we do."""

import sys
from collections.abc import Mapping

import numpy as np

Arrays = Mapping[str, np.ndarray]

TOLERANCES = {"f32": 5e-4, "f64": 1e-9}
# Adam's first steps follow only the gradient's sign, so rounding decides where it is near zero.
MOVEMENT_TOLERANCES = {"f32": 5e-2, "f64": 1e-6}


class ProofError(RuntimeError):
    pass


def check_proof(found: Arrays, expected: Arrays, start: Arrays, precision: str) -> float:
    """Returns the largest relative difference in the loss, a term or a parameter's gradient.

    Each array is compared by itself, so that a large one cannot hide a small one. Trained weights
    are compared by how far they moved from `start`.
    """
    if {k: a.shape for k, a in found.items()} != {k: a.shape for k, a in expected.items()}:
        raise ProofError("its arrays are not the same as ours")
    largest = 0.0
    for key, ours in expected.items():
        kind, _, name = key.partition("/")
        is_trained = kind == "trained"
        size = np.linalg.norm(ours - start[f"weights/{name}"] if is_trained else ours)
        difference = float(np.linalg.norm(found[key] - ours)) / max(float(size), sys.float_info.min)
        if not difference <= (MOVEMENT_TOLERANCES if is_trained else TOLERANCES)[precision]:
            raise ProofError(f"{key} differs from ours by {difference:.1e}")  # NaN comes here too
        largest = max(largest, 0 if is_trained else difference)
    return largest
