"""A synthetic forecast: the true weather with errors that grow with lead time."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaincinv

from agrischolar.config.weather import ForecastSettings
from agrischolar.weather.record import Floats, Weather
from agrischolar.weather.solar import day_of_year

# Simulators refuse a day with no temperature range or no light.
_LEAST_RANGE_C = 0.2
_LEAST_RADIATION_MJ_M2 = 0.1


def noisy_forecast(
    truth: Weather, clear_sky_mj_m2: Sequence[float], settings: ForecastSettings, seed: int
) -> Weather:
    """Agri-SCHOLAR eq. 18-24. The first day of `truth` is lead 1."""
    scale = settings.scale
    if not scale or not len(truth):
        return truth
    lead = np.arange(1.0, len(truth) + 1)
    # Every day takes the same five draws whatever its weather, so no day's truth can move
    # another day's errors.
    uniform = np.random.default_rng([seed, 0]).random((len(truth), 2))
    normal = np.random.default_rng([seed, 1]).standard_normal((len(truth), 3))

    truly_wet = truth.rain_mm >= settings.wet_day_mm
    flipped = uniform[:, 0] < scale * settings.flip_probability * lead**settings.flip_exponent
    wet = truly_wet ^ flipped
    false_alarm = wet.astype(int) - truly_wet.astype(int)  # δ: −1 is a miss
    rain_mm = wet * np.where(truly_wet, truth.rain_mm, settings.false_alarm_mm)
    if settings.rain_sigma:
        shape = 1 / ((scale * settings.rain_sigma) ** 2 * lead**settings.rain_exponent)
        rain_mm = rain_mm * gammaincinv(shape, uniform[:, 1]) / shape

    shift_c = false_alarm * np.interp(lead, (1, 7), settings.temperature_shift_c)
    sigma_c = scale * settings.temperature_sigma_c * lead**settings.temperature_exponent
    tmin_c = truth.tmin_c - shift_c + sigma_c * normal[:, 0]
    tmax_c = truth.tmax_c - shift_c + sigma_c * normal[:, 1]

    clear_sky = np.asarray(clear_sky_mj_m2)[day_of_year(truth.dates) - 1]
    clear_sky = np.maximum(clear_sky, _LEAST_RADIATION_MJ_M2)
    index = truth.radiation_mj_m2 / clear_sky - false_alarm * settings.clear_sky_shift * lead / 7
    index += scale * settings.clear_sky_sigma * lead**settings.clear_sky_exponent * normal[:, 2]
    radiation = np.clip(index, 0, settings.clear_sky_index_max) * clear_sky
    return Weather(truth.start, physical(np.column_stack([tmin_c, tmax_c, rain_mm, radiation])))


def physical(values: Floats) -> Floats:
    """Made-up days as a simulator accepts them, to a tenth."""
    tmin_c, tmax_c, rain_mm, radiation = values.T
    middle_c = (tmin_c + tmax_c) / 2
    tmin_c = np.minimum(tmin_c, middle_c - _LEAST_RANGE_C / 2)
    tmax_c = np.maximum(tmax_c, middle_c + _LEAST_RANGE_C / 2)
    radiation = np.maximum(radiation, _LEAST_RADIATION_MJ_M2)
    return np.column_stack([tmin_c, tmax_c, rain_mm, radiation]).round(1)
