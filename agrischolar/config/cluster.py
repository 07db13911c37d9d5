"""Settings of the cluster that a backtest starts."""

from agrischolar.config.base import Section


class ClusterSettings(Section):
    pass
