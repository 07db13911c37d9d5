"""Each simulated season beside the recorded yield of its region and year."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from agrischolar.errors import InputError
from agrischolar.reading import limits
from agrischolar.reading.cells import shown
from agrischolar.reading.layout import Layout
from agrischolar.reading.names import find_columns, joined_name
from agrischolar.reading.records import read_records
from agrischolar.reading.text import quoted
from agrischolar.reading.yields import Recorded
from agrischolar.results.columns import KEY

_NAME_COLUMNS = ("region", "observed")


def read_names(path: Path) -> dict[str, str]:
    """A table of each region's name in the record."""

    def score(cells: Sequence[str]) -> int:
        return len(find_columns(cells, _NAME_COLUMNS))

    example = ",".join(_NAME_COLUMNS)
    (table,) = read_records(path, score, limits.SETTINGS_BYTES, example, Layout(), "date")
    labels = [column.label for column in table.columns]
    regions, others = (table.columns[at].cells for at in find_columns(labels, _NAME_COLUMNS))
    names: dict[str, str] = {}
    for place, region, other in zip(table.places, regions, map(shown, others), strict=True):
        if other and not region:
            raise InputError(f"{place} names no region. Give the name on every row.")
        if other and names.setdefault(region, other) != other:
            raise InputError(f"{place} gives {quoted(region)} a second name. Keep one.")
    return names


def recorded_names(regions: Sequence[str], names: Mapping[str, str]) -> dict[str, str]:
    """The name to look for in the record. Only runs of spaces are evened out."""
    return {region: joined_name([names.get(region, region)]) for region in regions}


def paired(
    seasons: pd.DataFrame,
    entries: Sequence[Recorded],
    names: Mapping[str, str],
    year_of: str | None,
    moisture: float,
) -> pd.DataFrame:
    """The seasons that have a record, in dry matter. `moisture` is the record's, as a share."""
    wanted = set(names.values())
    recorded: dict[tuple[str, int], Recorded] = {}
    for entry in entries:
        first = (
            recorded.setdefault((entry.name, entry.year), entry) if entry.name in wanted else entry
        )
        if first is not entry:
            raise InputError(
                f"{entry.place} is a second yield for {entry.name} in {entry.year}, after "
                f"{first.place}. If they are two regions, add the column that tells them apart, "
                "as --name District --name State. Otherwise choose rows, as --where Season=Kharif."
            )
    known = {name for name, _ in recorded}
    seasons = seasons[seasons["region"].map(names).isin(known)]
    years = seasons["year"] + _years_to_record(seasons, year_of)
    found = map(recorded.get, zip(seasons["region"].map(names), years, strict=True))
    observed = pd.Series([entry and entry.kg_ha for entry in found], seasons.index, float)
    pairs = seasons[list(KEY)].assign(
        observed_kg_ha=observed * (1 - moisture), simulated_kg_ha=seasons["yield_kg_ha"]
    )
    return pairs.dropna().reset_index(drop=True)


def _years_to_record(seasons: pd.DataFrame, year_of: str | None) -> "pd.Series[int] | int":
    """What to add to a season's year. A region's usual harvest decides it for all its years."""
    if year_of == "sowing":
        return 0
    harvested = pd.to_datetime(seasons["maturity_date"]).dt.year - seasons["year"]
    later = harvested.groupby([seasons["region"], seasons["scenario"]]).transform("median")
    later = later.fillna(0).round().astype(int)
    if later.any() and year_of is None:
        raise InputError(
            f"{seasons['region'][later > 0].iloc[0]} harvests in the year after it sows, so the "
            "table's years could be either. Give --year-of sowing or --year-of harvest."
        )
    return later
