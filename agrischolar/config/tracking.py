"""Where a backtest is tracked."""

from agrischolar.config.base import Section


class TrackingSettings(Section):
    pass
