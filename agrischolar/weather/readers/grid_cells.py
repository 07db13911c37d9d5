"""Which cell of a grid of latitudes and longitudes each site takes."""

import math
from collections.abc import Sequence

import numpy as np

from agrischolar.weather.readers.reading import Location, known_location
from agrischolar.weather.record import Floats

Site = tuple[float | None, float | None]
"""A latitude and a longitude."""
Cell = tuple[int, int]
"""A row and a column."""

_LONE_CELL_DEG = 0.5


class GridCells:
    def __init__(self, north: Floats, east: Floats, sites: Sequence[Site]) -> None:
        self._north, self._east = north, east
        steps = [np.abs(np.diff(axis)) for axis in (north, east)]
        both = np.concatenate(steps)
        self.spacing_deg = float(np.median(both)) if len(both) else math.nan
        self._halves_deg = [np.median(own) / 2 if len(own) else math.nan for own in steps]
        self._nearest = {site: self._find(site) for site in sites}
        self.cells = sorted({cell for cell, _ in self._nearest.values()})
        """Those that some site takes."""
        self._indices = {cell: index for index, cell in enumerate(self.cells)}

    def _find(self, site: Site) -> tuple[Cell, tuple[float, float]]:
        """The nearest cell, and how far its centre is in latitude and in longitude."""
        latitude, longitude = site
        if latitude is None or longitude is None:
            return (0, 0), (0, 0)
        to_north = np.abs(self._north - latitude)
        to_east = np.abs((self._east - longitude + 180) % 360 - 180)  # grids may run from 0 to 360
        row, column = int(to_north.argmin()), int(to_east.argmin())
        return (row, column), (to_north[row], to_east[column])

    @property
    def extent(self) -> str:
        return (
            f"latitudes {self._north.min():g} to {self._north.max():g} and longitudes "
            f"{self._east.min():g} to {self._east.max():g}"
        )

    def index(self, site: Site) -> int:
        """Of its cell, among `cells`."""
        return self._indices[self._nearest[site][0]]

    def centre(self, site: Site) -> Location:
        row, column = self._nearest[site][0]
        return known_location(round(self._north[row], 4), round(self._east[column], 4) or 360, None)

    def is_off(self, site: Site) -> bool:
        """Whether it is over a whole step from the nearest centre."""
        step_deg = _LONE_CELL_DEG if math.isnan(self.spacing_deg) else self.spacing_deg
        return bool((self._nearest[site][1] > np.fmax(self._halves_deg, step_deg)).any())

    def is_beyond_edge(self, site: Site) -> bool:
        """Whether it lies in no cell, however near to one."""
        apart = zip(self._nearest[site][1], self._halves_deg, strict=True)
        return any(apart_deg > 1.01 * half_deg for apart_deg, half_deg in apart)
