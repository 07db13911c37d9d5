"""Radiation above the atmosphere, under a clear sky, and estimated from sunshine or temperature."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agrischolar.farm.field import Site
from agrischolar.weather.record import Floats

_HARGREAVES_INLAND = 0.16
_SURELY_DARK = -0.14  # the sine of 8° below the horizon, beyond the errors of FAO's equations


def day_of_year(dates: NDArray[np.datetime64]) -> NDArray[np.int64]:
    since_new_year = (dates - dates.astype("datetime64[Y]")).astype("timedelta64[D]")
    return np.asarray(since_new_year.astype(np.int64) + 1)


def _sun(dates: NDArray[np.datetime64], latitude: float) -> tuple[Floats, Floats, Floats]:
    """The inverse relative distance, the declination and the sunset angle (FAO-56 eq. 23-25)."""
    angle = 2 * np.pi * day_of_year(dates) / 365
    declination = 0.409 * np.sin(angle - 1.39)
    sunset = np.arccos(np.clip(-np.tan(np.radians(latitude)) * np.tan(declination), -1, 1))
    return 1 + 0.033 * np.cos(angle), declination, sunset


def extraterrestrial_mj_m2(dates: NDArray[np.datetime64], latitude: float) -> Floats:
    """FAO-56 (Allen et al. 1998), eq. 21."""
    inverse_distance, declination, sunset = _sun(dates, latitude)
    phi = np.radians(latitude)
    height = sunset * np.sin(phi) * np.sin(declination)
    height += np.cos(phi) * np.cos(declination) * np.sin(sunset)
    return np.asarray(24 * 60 / np.pi * 0.0820 * inverse_distance * height)


def daylight_h(dates: NDArray[np.datetime64], latitude: float) -> Floats:
    """FAO-56 eq. 34."""
    return np.asarray(24 / np.pi * _sun(dates, latitude)[2])


def angstrom_mj_m2(
    dates: NDArray[np.datetime64],
    sunshine_h: Floats,
    latitude: float,
    coefficients: tuple[float, float] | None = None,
) -> Floats:
    """FAO-56 eq. 35, with its coefficients unless the station has its own."""
    a, b = coefficients or (0.25, 0.50)
    longest_h = np.maximum(daylight_h(dates, latitude), 1e-9)
    share = a + b * np.minimum(sunshine_h / longest_h, 1)
    return np.asarray(share * extraterrestrial_mj_m2(dates, latitude))


def hargreaves_mj_m2(
    dates: NDArray[np.datetime64], tmin_c: Floats, tmax_c: Floats, latitude: float
) -> Floats:
    """FAO-56 eq. 50, held below the clear-sky value of its eq. 37 at sea level."""
    share = np.minimum(_HARGREAVES_INLAND * np.sqrt(np.maximum(tmax_c - tmin_c, 0)), 0.75)
    return np.asarray(share * extraterrestrial_mj_m2(dates, latitude))


@dataclass(frozen=True, eq=False)
class ClearSky(Sequence[float]):
    """A site's `clear_sky_mj_m2`, worked out when it is first read: it costs more than a check."""

    site: Site

    def __getitem__(self, index: Any) -> Any:
        return clear_sky_mj_m2(self.site)[index]

    def __len__(self) -> int:
        return 366

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(clear_sky_mj_m2(self.site), dtype)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and clear_sky_mj_m2(self.site) == tuple(other)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker is sent the values, so its own pvlib plays no part.
        return tuple, (clear_sky_mj_m2(self.site),)


@lru_cache(maxsize=64)
def clear_sky_mj_m2(site: Site) -> tuple[float, ...]:
    """Daily totals for days 1 to 366, by Ineichen and Perez (2002) with pvlib's turbidity."""
    import pandas as pd
    from pvlib.location import Location

    steps_a_day, step_s = 48, 1800
    # Days run between local solar midnights, sampled in the middle of each step.
    first = pd.Timestamp("2020-01-01", tz="UTC") + pd.Timedelta(
        seconds=round(step_s / 2 - site.longitude * 240)
    )
    times = pd.date_range(first, periods=366 * steps_a_day, freq=f"{step_s}s")
    location = Location(site.latitude, site.longitude, altitude=site.elevation_m)
    # The sun's exact position is most of the cost, so it isn't sought deep in the night.
    phi = np.radians(site.latitude)
    declination = _sun(np.datetime64("2020-01-01") + np.arange(366), site.latitude)[1][:, None]
    hour_angle = np.pi * (2 * (np.arange(steps_a_day) + 0.5) / steps_a_day - 1)
    height = np.sin(phi) * np.sin(declination)
    lit = height + np.cos(phi) * np.cos(declination) * np.cos(hour_angle) > _SURELY_DARK
    watts_m2 = np.zeros(lit.shape)
    watts_m2[lit] = location.get_clearsky(times[lit.ravel()], model="ineichen")["ghi"].to_numpy()
    daily = watts_m2.sum(axis=1) * step_s / 1e6
    return tuple(daily.round(2).tolist())
