"""Division with a stated value for 0/0."""

from typing import Any, TypeAlias

import numpy as np

# One number, or an array of them: a formula also scores every cut of a tree, and every
# leave-one-out table, in one call.
Value: TypeAlias = Any


def ratio(top: Value, bottom: Value, otherwise: float) -> Value:
    """Each `bottom` is built so that it is exactly 0 when the table's integers say so."""
    if isinstance(bottom, np.ndarray):
        return np.divide(top, bottom, out=np.full(bottom.shape, otherwise), where=bottom != 0)
    return top / bottom if bottom else otherwise
