"""Every region that can't be run for want of a place or of data, found before any is loaded."""

from agrischolar.config.experiment import Experiment
from agrischolar.config.region import Region
from agrischolar.config.region_origin import by_reason, refusal_of
from agrischolar.config.sources import WeatherSource
from agrischolar.weather.readers import list_files
from agrischolar.weather.readers.netcdf import is_grid
from agrischolar.weather.sharing import shared_grids


def usable_regions(experiment: Experiment) -> tuple[Experiment, list[str]]:
    """The experiment without such regions, if it says to leave them out, and the warnings.

    Otherwise one InputError names them all.
    """
    origin = experiment.region_origin
    by_source: dict[WeatherSource, list[Region]] = {}
    for region in experiment.regions:
        by_source.setdefault(region.weather, []).append(region)
    unusable = dict(origin.unusable)
    for source, regions in by_source.items():
        unusable |= _without_weather(source, regions)
    if not unusable:
        return experiment, list(origin.warnings)
    kept = [region.name for region in experiment.regions if region.name not in unusable]
    if not (kept and origin.leaves_out):
        raise refusal_of(unusable, len(kept), origin.leaves_out)
    left_out = f"{len(unusable):,} region(s) are left out. {' '.join(by_reason(unusable))}"
    return experiment.select(regions=kept), [*origin.warnings, left_out]


def _without_weather(source: WeatherSource, regions: list[Region]) -> dict[str, str]:
    if not source.file or not source.file.exists():  # the loading of its weather says why
        return {}
    files = list_files([source.file])
    if not (gridded := [file for file in files if is_grid(file)]):
        return {}
    sites = [(region.latitude, region.longitude) for region in regions]
    grids = shared_grids(gridded, source.options, sites[0], lambda: sites, again=True)
    reasons = {
        # A station's file beside the grid may supply what a cell lacks.
        region.name: grids.why_off(site) or (grids.why_empty(site) if gridded == files else "")
        for region, site in zip(regions, sites, strict=True)
    }
    return {name: reason for name, reason in reasons.items() if reason}
