"""A map's classes and their colours."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

# ColorBrewer's BrBG and YlGnBu, by Cynthia Brewer, which are safe for the colour-blind.
_BELOW = ("#8c510a", "#bf812d", "#dfc27d", "#f6e8c3")
_ABOVE = ("#c7eae5", "#80cdc1", "#35978f", "#01665e")
_AMOUNTS = ("#c7e9b4", "#7fcdbb", "#41b6c4", "#2c7fb8", "#253494")
ZERO_COLOUR = "#f5f5f5"
_TOP_PERCENTILE = 95  # one outlier must not wash out the rest
_LEAST_STEP = 0.1


@dataclass(frozen=True)
class Scale:
    breaks: tuple[float, ...]
    colours: tuple[str, ...]
    """One more than the breaks: the classes at the ends are open."""
    decimals: int

    @classmethod
    def of(cls, values: Iterable[float], signed: bool) -> "Scale":
        """A signed one has a break at zero, so that no class holds both a gain and a loss."""
        sizes = [abs(value) for value in values if round(value, 2)]
        top = float(np.percentile(sizes, _TOP_PERCENTILE)) if sizes else 4.0
        least = max(top / len(_ABOVE if signed else _AMOUNTS), _LEAST_STEP)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(n * power for n in (1, 2, 3, 5, 10) if n * power >= least)
        multiples = range(1 - len(_BELOW), len(_ABOVE)) if signed else range(1, len(_AMOUNTS))
        breaks = tuple(round(n * step, 1) for n in multiples)
        decimals = 0 if step >= 10 else 1 if step >= 1 else 2
        return cls(breaks, _BELOW + _ABOVE if signed else _AMOUNTS, decimals)

    def colour(self, value: float) -> str:
        """Of the value as it is shown. One on a break goes to the class further from zero."""
        shown = round(value, self.decimals)
        if not shown:
            return ZERO_COLOUR
        if shown < 0 and self.breaks[0] < 0:
            return self.colours[-1 - bisect_right(self.breaks, -shown)]
        return self.colours[bisect_right(self.breaks, shown)]
