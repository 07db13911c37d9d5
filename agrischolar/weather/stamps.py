"""Which local day a row's stamp stands for."""

from dataclasses import replace

import numpy as np

from agrischolar.config.sources import ReadOptions
from agrischolar.reading.dates import DAY_S
from agrischolar.weather.findings import Findings
from agrischolar.weather.merge import usual_step_s
from agrischolar.weather.readers.reading import Column, Reading

_HOUR_S = 3600
_NOON_S = 12 * _HOUR_S
_SUMMER_TIME_H, _FROM_SOLAR_TIME_H = 1, 3


def on_local_days(
    reading: Reading, options: ReadOptions, offset_h: float | None, findings: Findings
) -> Reading:
    """With each stamp inside the step that it stands for, and a daily row's on its local date."""
    if reading.kind == "NetCDF":  # a grid's days are its producer's, whatever their hour
        return reading
    columns = [_local(column, options, offset_h, findings) for column in reading.columns]
    return replace(reading, columns=columns)


def _local(
    column: Column, options: ReadOptions, offset_h: float | None, findings: Findings
) -> Column:
    marks_end = (options.stamp_marks or column.stamp_marks) == "end"
    has_clock = (column.times.view(np.int64) % DAY_S).any()
    if not (has_clock or marks_end) or column.era5_grid_deg is not None:
        return column
    step_s = usual_step_s(column.times)
    if column.zone_h and offset_h is not None and not column.utc:
        apart_h = abs((column.zone_h - offset_h + 12) % 24 - 12)
        if apart_h > _slack_h(options) and has_clock:
            ahead = np.timedelta64(round(column.zone_h * _HOUR_S), "s")
            column = replace(column, times=column.times - ahead, utc=True)
    if step_s >= DAY_S and not column.utc and not column.zone_h and offset_h:
        column = _perhaps_in_utc(column, options, offset_h, findings)
    if column.utc and step_s >= DAY_S and len(column.times) > 1:
        column = _daily_in_utc(column, options, offset_h, findings)
    if marks_end:
        # A day that ends at 09:00 lies mostly on the date before.
        back_s = step_s if step_s < DAY_S else _NOON_S
        column = replace(column, times=column.times - np.timedelta64(back_s, "s"))
    return column


def _slack_h(options: ReadOptions) -> int:
    """How far the site's clock may be from the offset that is reckoned with."""
    return _FROM_SOLAR_TIME_H if options.utc_offset_h is None else _SUMMER_TIME_H


def _perhaps_in_utc(
    column: Column, options: ReadOptions, offset_h: float, findings: Findings
) -> Column:
    """Daily stamps that name no zone, but would be the site's midnight if they were UTC."""
    clock_s = column.times.astype(np.int64) % DAY_S
    is_evening = (clock_s > _NOON_S) & (clock_s % 900 == 0)
    if not (is_evening & (np.abs(clock_s + offset_h * _HOUR_S - DAY_S) <= _HOUR_S)).all():
        return column
    if options.utc_offset_h is not None:
        return replace(column, utc=True)
    findings.warn(
        f"its days are stamped like {column.times[0]}, which is kept as that date. If that is the "
        "next day's midnight in UTC, set `utc_offset_h` or pass --utc-offset-h."
    )
    return column


def _daily_in_utc(
    column: Column, options: ReadOptions, offset_h: float | None, findings: Findings
) -> Column:
    """Programs that keep time in UTC write a day's local midnight as the evening before."""
    clock_s = column.times.astype(np.int64) % DAY_S
    is_stated = options.utc_offset_h is not None
    # 00:00, 23:59 and noon only name their date.
    is_instant = (clock_s > 0) & (clock_s < DAY_S - 600) & (is_stated | (clock_s != _NOON_S))
    if not is_instant.any():
        return column
    if offset_h is None:
        shift_s = np.where(clock_s > _NOON_S, DAY_S - clock_s, 0)
        if (moved := is_instant & (shift_s > 0)).any():
            findings.warn(
                f"its days are stamped like {column.times[moved][0]} UTC, which is taken as the "
                "local midnight that starts the next date. Pass --longitude or --utc-offset-h."
            )
    else:
        shift_s = np.full(len(clock_s), round(offset_h * _HOUR_S))
        to_midnight_s = -(clock_s + shift_s) % DAY_S
        # A zone's midnight falls on a quarter of an hour; 18:29:59 ends an Indian day.
        is_midnight = (to_midnight_s <= _slack_h(options) * _HOUR_S) & (clock_s % 900 == 0)
        shift_s += np.where(is_midnight, to_midnight_s, 0)
    times = column.times + np.where(is_instant, shift_s, 0).astype("timedelta64[s]")
    return replace(column, times=times, utc=False)
