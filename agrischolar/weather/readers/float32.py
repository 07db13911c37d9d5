"""32-bit values as the decimals that they stand for: 284.05, and not 284.04998779."""

import numpy as np
from numpy.typing import NDArray

from agrischolar.weather.record import Floats

_POWERS = np.array([float(10**exponent) for exponent in range(23)])  # all exact


def as_written(values: NDArray[np.float32]) -> Floats:
    """Equal to `values.astype(str).astype(float)`, which takes some fifty times as long.

    That text is the nearest decimal with the fewest digits that gives the same 32 bits. Any
    decimal of up to 6 digits survives 32 bits, so none shorter need be tried, and 9 always do.
    """
    wide = values.astype(float)
    size = np.abs(wide)
    result = wide.round(2)  # which settles most weather at once
    with np.errstate(over="ignore"):
        is_settled = (result.astype(np.float32) == values) & (size < 1e4)
    left = np.flatnonzero(~is_settled & np.isfinite(wide))
    if not len(left):
        return result
    # A power of two has nearer neighbours below than above, and a large number can tie with one.
    is_plain = (size[left] > 1e-13) & (size[left] < 1e9) & (np.frexp(size[left])[0] != 0.5)
    unusual, left = left[~is_plain], left[is_plain]
    for digits in range(6, 10):
        rounded = _rounded(wide[left], digits)
        fits = rounded.astype(np.float32) == values[left]
        result[left[fits]] = rounded[fits]
        left = left[~fits]
    left = np.concatenate([left, unusual])
    result[left] = values[left].astype(str).astype(float)
    return result


def _rounded(values: Floats, digits: int) -> Floats:
    decimals = digits - 1 - np.floor(np.log10(np.abs(values))).astype(int)
    up, down = _POWERS[np.maximum(decimals, 0)], _POWERS[np.maximum(-decimals, 0)]
    return np.asarray(np.rint(values * up / down) * down / up)
