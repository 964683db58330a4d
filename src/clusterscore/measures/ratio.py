"""Division with a stated value for 0/0."""

import numpy as np

from clusterscore.table.summary import Value


def ratio(top: Value, bottom: Value, otherwise: Value) -> Value:
    """Each `bottom` is built so that it is exactly 0 when the table's integers say so."""
    if isinstance(bottom, np.ndarray):
        out = np.full(bottom.shape, otherwise, float)
        return np.divide(top, bottom, out=out, where=bottom != 0)
    return top / bottom if bottom else otherwise
