"""The tables built whole in memory by pandas and xarray, to hold the streamed ones to."""

import pandas as pd
import xarray as xr

from agrischolar.farm.odds import ODDS_COLUMNS
from agrischolar.results import columns
from agrischolar.results.older_seasons import whole_season
from agrischolar.results.tables import advisory_row, operation_row, season_row


def whole_tables(store, keys):
    seasons, advisories, operations, fits = [], [], [], set()
    for key in sorted(keys):
        if record := whole_season(store, key):
            seasons.append(row := season_row(key, record))
            if row["twin_fit"] in fits:
                row["fit_simulations"] = 0
            fits |= {row["twin_fit"]} - {None}
            advisories += [(*key, *advisory_row(one, record).values()) for one in store.weeks(key)]
            for one in record.operations or ():
                operations.append((*key, *operation_row(one, record).values()))

    def frame(rows, units, types):
        return pd.DataFrame(rows, columns=[*columns.KEY, *units]).astype(types)

    def floats(units):
        return {name: "float64" for name, unit in units.items() if unit}

    counts = dict.fromkeys(columns.COUNTS, "Int64") | {"crop_failed": "boolean"}
    odds = dict.fromkeys((*ODDS_COLUMNS, "action_profit_gain"), "float64")
    odds |= {"invalid_commands": "Int64", "action_paid": "Int64"}
    flags = {"days_after_sowing": "int64", "simulated": "bool", "planned": "bool"}
    return {
        "seasons": frame(seasons, columns.SEASONS, floats(columns.SEASONS) | counts),
        "advisories": frame(advisories, ["week", *columns.ADVISORIES], odds),
        "operations": frame(operations, columns.OPERATIONS, floats(columns.OPERATIONS) | flags),
    }


def whole_dataset(seasons, advisories):
    def variables(table, index, units):
        numbers = [name for name, unit in units.items() if unit]
        indexed = table.astype(dict.fromkeys(numbers, "float64")).set_index(index)
        dataset = xr.Dataset.from_dataframe(indexed[numbers])
        for name in numbers:
            dataset[name].attrs["units"] = units[name]
        for name in (name for name in units if name.endswith("date")):
            dataset[name] = pd.to_datetime(indexed[name]).astype("datetime64[ns]").to_xarray()
        return dataset

    ok = seasons.assign(ok=seasons["status"] == "ok")
    dataset = variables(ok, list(columns.KEY), {"ok": "1"} | columns.SEASONS)
    if len(advisories):
        weekly = variables(advisories, [*columns.KEY, "week"], columns.ADVISORIES)
        shared = {name: f"weekly_{name}" for name in columns.ADVISORIES if name in dataset}
        dataset = xr.merge([dataset, weekly.rename(shared)], join="outer", compat="no_conflicts")
        dataset["week"].attrs["long_name"] = "the decision's number, each decision_days from sowing"
    for name in ("region", "scenario", "variant"):
        dataset[name] = dataset[name].to_numpy().astype(str)
    currency = seasons.groupby("region")["currency"].first()
    dataset.coords["currency"] = ("region", [currency[name] for name in dataset["region"].values])
    dataset.attrs = {"title": "Simulated backtest results", "format_version": 1}
    return dataset
