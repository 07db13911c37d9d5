"""Filling short gaps and estimating radiation, never from a day later than the one filled."""

import numpy as np

from agrischolar.errors import InputError
from agrischolar.weather.daily import DailyColumns
from agrischolar.weather.findings import Findings, Mask, list_days, runs, spans
from agrischolar.weather.readers.reading import Quantity
from agrischolar.weather.solar import angstrom_mj_m2, hargreaves_mj_m2

LONGEST_GAP_DAYS = 3
LEAST_RADIATION_MJ_M2 = 0.1
"""DSSAT is given one decimal, so less would be no light at all."""
_LEAST_RANGE_C = 0.2
_MOST_ESTIMATES_LISTED = 366


def fill_gaps(record: DailyColumns, findings: Findings) -> None:
    """Temperatures carry on from the day before, and a day without rain on record is dry."""
    tmin_c, tmax_c, rain_mm = (record.values[name] for name in ("tmin", "tmax", "rain"))
    no_tmin, no_tmax = np.isnan(tmin_c), np.isnan(tmax_c)
    no_temperature, no_rain = no_tmin | no_tmax, np.isnan(rain_mm)
    if not (no_temperature.any() or no_rain.any()):
        return
    temperature_gaps, rain_gaps = _short_gaps(no_temperature), _short_gaps(no_rain)
    for day in np.flatnonzero(temperature_gaps):
        # With one of the two measured, yesterday's range keeps Tmin below Tmax.
        range_c = max(tmax_c[day - 1] - tmin_c[day - 1], _LEAST_RANGE_C)
        if no_tmin[day] and no_tmax[day]:
            tmin_c[day], tmax_c[day] = tmin_c[day - 1], tmax_c[day - 1]
        elif no_tmin[day]:
            tmin_c[day] = round(tmax_c[day] - range_c, 2)
        else:
            tmax_c[day] = round(tmin_c[day] + range_c, 2)
    rain_mm[rain_gaps] = 0
    _log(record, "tmin", temperature_gaps & no_tmin, "from the day before", findings)
    _log(record, "tmax", temperature_gaps & no_tmax, "from the day before", findings)
    _log(record, "rain", rain_gaps, "taken as dry", findings)
    findings.warn_of("temperature is filled in from the day before", record.days[temperature_gaps])
    findings.warn_of("rain is unknown, and taken as 0,", record.days[rain_gaps])
    findings.warn_of(
        f"gaps of over {LONGEST_GAP_DAYS} days leave no rain or temperature",
        record.days[np.isnan(tmin_c + tmax_c + rain_mm)],
        "A season that needs those days can't be run or serve as an analog.",
    )


def _short_gaps(missing: Mask) -> Mask:
    short = np.zeros(len(missing), dtype=bool)
    for start, stop in runs(missing):
        short[start:stop] = start > 0 and stop - start <= LONGEST_GAP_DAYS
    return short


def estimate_radiation(
    record: DailyColumns,
    latitude: float | None,
    angstrom: tuple[float, float] | None,
    findings: Findings,
) -> None:
    """From the same day's sunshine where there is any, else from its temperature range."""
    values, days = record.values["radiation"], record.days
    tmin_c, tmax_c = record.values["tmin"], record.values["tmax"]
    dark = values < LEAST_RADIATION_MJ_M2
    values[dark] = LEAST_RADIATION_MJ_M2
    _log(record, "radiation", dark, "the least that is simulated", findings)
    findings.warn_of(f"radiation is raised to {LEAST_RADIATION_MJ_M2} MJ/m²", days[dark])

    missing = np.isnan(values) & ~np.isnan(tmin_c + tmax_c)
    if not missing.any():
        return
    if latitude is None:
        raise InputError(
            f"{findings.source} lacks radiation on {list_days(days[missing])}, and estimating it "
            "needs the latitude. Pass --latitude."
        )
    sunshine_h = record.values["sunshine"]
    sunny, others = missing & ~np.isnan(sunshine_h), missing & np.isnan(sunshine_h)
    estimates = {
        "sunshine hours (Ångström, FAO-56 eq. 35)": (
            sunny,
            angstrom_mj_m2(days[sunny], sunshine_h[sunny], latitude, angstrom),
        ),
        "the temperature range (Hargreaves, FAO-56 eq. 50)": (
            others,
            hargreaves_mj_m2(days[others], tmin_c[others], tmax_c[others], latitude),
        ),
    }
    for basis, (chosen, estimate) in estimates.items():
        values[chosen] = np.maximum(np.round(estimate, 1), LEAST_RADIATION_MJ_M2)
        if chosen.sum() > _MOST_ESTIMATES_LISTED:
            findings.repairs += [
                f"{span} radiation: estimated from {basis}" for span in spans(days[chosen])
            ]
        else:
            _log(record, "radiation", chosen, f"estimated from {basis}", findings)
        if chosen.all():
            column = record.columns.get("radiation")
            cause = f"{column.label} has no whole day" if column else "there is no radiation"
            findings.warn(f"{cause}, so it is estimated from {basis}.")
        else:
            findings.warn_of(f"radiation is estimated from {basis}", days[chosen])


def _log(
    record: DailyColumns, quantity: Quantity, changed: Mask, how: str, findings: Findings
) -> None:
    findings.repairs += [
        f"{day} {quantity}: {value:g}, {how}"
        for day, value in zip(record.days[changed], record.values[quantity][changed], strict=True)
    ]
