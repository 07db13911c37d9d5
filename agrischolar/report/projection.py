"""From places on the globe to shapes on a page, with their areas in proportion."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]
"""A row for each point: longitude and latitude in degrees, or metres east and north."""
_RADIUS_M = 6_371_007
_WIDEST_AZIMUTHAL_DEGREES = 60  # from the centre, where shapes are squeezed by a quarter
_NARROWEST_DEGREES = 0.004
_MARGIN = 0.04
_LINE_STEPS_DEGREES = [*(n * 10.0**power for power in range(-3, 1) for n in (1, 2, 5)), 10, 30, 60]
_MOST_LINES = 7
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@dataclass(frozen=True, eq=False)
class Place:
    name: str
    latitude: float
    longitude: float
    polygons: Sequence[Sequence[ArrayLike]] = ()
    """As the coordinates of a GeoJSON MultiPolygon. Without any, the place is a dot."""
    link: str = ""
    """The address that choosing it opens."""


@dataclass(frozen=True, eq=False)
class Shape:
    rings: list[Points]
    """Outlines run anticlockwise and holes clockwise."""
    centre: Points
    width_m: float
    """The side of a square of its area."""
    nudge: tuple[float, float]
    """In radii of a dot, so that it doesn't hide another at the same place."""


@dataclass(frozen=True, eq=False)
class Sheet:
    shapes: list[Shape]
    """In the order of the places."""
    parallels: list[tuple[str, Points]]
    meridians: list[tuple[str, Points]]
    """Each with its label, which goes at its first point."""
    corners: Points
    """The south-western and the north-eastern."""
    is_world: bool
    """If so, no one scale holds across it."""


def lay_out(places: Sequence[Place]) -> Sheet:
    """Of at least one place."""
    centres = np.array([(place.longitude, place.latitude) for place in places], float)
    middle = _middle_longitude(centres[:, 0])
    centres[:, 0] = _east_of(middle, centres[:, 0])
    polygons = [
        [[_unbroken(ring, middle) for ring in polygon] for polygon in place.polygons]
        for place in places
    ]
    everything = np.vstack([centres, *(one[0] for own in polygons for one in own)])
    low, high = _padded(everything)
    projection = _Projection.of(everything)

    along = np.linspace(low, high, 40)
    parallels = [
        (_degrees(at, "NS"), projection(np.column_stack([along[:, 0], np.full(len(along), at)])))
        for at in _round_numbers(low[1], high[1])
    ]
    meridians = [
        (
            _degrees(_east_of(0, at), "EW"),
            projection(np.column_stack([np.full(len(along), at - middle), along[:, 1]])),
        )
        for at in _round_numbers(low[0] + middle, high[0] + middle)
    ]
    drawn = np.vstack([projection(everything), *(line for _, line in parallels + meridians)])
    corners = np.array([drawn.min(axis=0), drawn.max(axis=0)])
    return Sheet(
        _shapes(centres, polygons, projection), parallels, meridians, corners, projection.is_world
    )


@dataclass(frozen=True)
class _Projection:
    """Takes longitudes east of the map's middle."""

    latitude: float
    is_world: bool

    @classmethod
    def of(cls, points: Points) -> "_Projection":
        east, north = np.radians(points).T
        # The middle in space, which for places around a pole is the pole.
        space = np.array([np.cos(north) * np.cos(east), np.sin(north)])
        latitude = math.atan2(*(space.min(axis=1) + space.max(axis=1))[::-1])
        latitude = min(max(latitude, -math.pi / 2), math.pi / 2)
        farthest = (math.cos(latitude) * space[0] + math.sin(latitude) * space[1]).min()
        return cls(latitude, farthest < math.cos(math.radians(_WIDEST_AZIMUTHAL_DEGREES)))

    def __call__(self, points: Points) -> Points:
        east, north = np.radians(points).T
        if self.is_world:
            # Equal Earth (Šavrič, Patterson and Jenny 2019, doi:10.1080/13658816.2018.1504949).
            angle = np.arcsin(math.sqrt(3) / 2 * np.sin(north))
            curve = np.polynomial.Polynomial(
                [0, 1.340264, 0, -0.081106, 0, 0, 0, 893e-6, 0, 3796e-6]
            )
            x, y = 2 / math.sqrt(3) * east * np.cos(angle) / curve.deriv()(angle), curve(angle)
        else:
            # Lambert's azimuthal equal-area (Snyder 1987, USGS Professional Paper 1395, ch. 24).
            sine, cosine = math.sin(self.latitude), math.cos(self.latitude)
            towards = np.cos(north) * np.cos(east)
            stretch = np.sqrt(2 / (1 + sine * np.sin(north) + cosine * towards))
            x = stretch * np.cos(north) * np.sin(east)
            y = stretch * (cosine * np.sin(north) - sine * towards)
        return np.asarray(_RADIUS_M * np.column_stack([x, y]))


def _shapes(
    centres: Points, polygons: list[list[list[Points]]], projection: _Projection
) -> list[Shape]:
    shapes, boundaries = [], set()
    sharing: Counter[bytes] = Counter()
    for point, own in zip(projection(centres), polygons, strict=True):
        rings = [
            _wound(projection(ring), is_hole=index > 0)
            for polygon in own
            for index, ring in enumerate(polygon)
        ]
        centre = max(rings, key=_area)[:-1].mean(axis=0) if rings else point
        boundary = b"".join(ring.tobytes() for ring in rings)
        # A second region with the same boundary would cover the first, so it is a dot on it.
        area_m2 = 0 if boundary in boundaries else max(sum(map(_area, rings)), 0)
        nudge = _nudge(sharing[centre.tobytes()])
        shapes.append(Shape(rings if area_m2 else [], centre, math.sqrt(area_m2), nudge))
        boundaries.add(boundary)
        sharing[centre.tobytes()] += 1
    return shapes


def _middle_longitude(longitudes: Points) -> float:
    """Opposite the widest gap between them, so that Fiji isn't split over the map's two edges."""
    ordered = np.sort(longitudes % 360)
    gaps = np.diff(ordered, append=ordered[0] + 360)
    return float(_east_of(0, ordered[gaps.argmax()] + gaps.max() / 2 + 180))


def _east_of(middle: float, longitudes: ArrayLike) -> Points:
    return np.asarray((np.asarray(longitudes, float) - middle + 180) % 360 - 180)


def _unbroken(ring: ArrayLike, middle: float) -> Points:
    """With no jump at the antimeridian."""
    points = np.array(ring, float)[:, :2]
    east = np.unwrap(points[:, 0], period=360)
    points[:, 0] = east - east.mean() + _east_of(middle, east.mean())
    return points


def _padded(points: Points) -> tuple[Points, Points]:
    """The range of longitude and latitude to rule. A row of places still gets some height."""
    low, high = points.min(axis=0), points.max(axis=0)
    ground = np.array([max(math.cos(math.radians((low[1] + high[1]) / 2)), 0.05), 1])
    longest = max(((high - low) * ground).max(), _NARROWEST_DEGREES)
    half = (np.maximum((high - low) * ground, longest / 2) / 2 + _MARGIN * longest) / ground
    middle, edge = (low + high) / 2, np.array([180, 90])
    return np.maximum(middle - half, -edge), np.minimum(middle + half, edge)


def _area(ring: Points) -> float:
    """Positive if it runs anticlockwise."""
    x, y = (ring - ring[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def _wound(ring: Points, is_hole: bool) -> Points:
    return ring[::-1] if (_area(ring) > 0) == is_hole else ring


def _nudge(rank: int) -> tuple[float, float]:
    """Outwards, as a sunflower's seeds lie."""
    reach = 1.3 * math.sqrt(rank + 1) if rank else 0
    return reach * math.cos(rank * _GOLDEN_ANGLE), reach * math.sin(rank * _GOLDEN_ANGLE)


def _round_numbers(low: float, high: float) -> list[float]:
    step = next(one for one in _LINE_STEPS_DEGREES if high - low <= _MOST_LINES * one + 1e-6)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _degrees(angle: ArrayLike, sides: str) -> str:
    degrees = round(float(np.asarray(angle)), 6)
    return f"{abs(degrees):g}°{sides[degrees < 0] if degrees % 180 else ''}"
