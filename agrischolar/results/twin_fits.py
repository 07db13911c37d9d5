"""What the fits of the twin cost each variant, and the seasons that couldn't use theirs."""

import pandas as pd


def with_fits_shared_out(chosen: pd.DataFrame, seasons: pd.DataFrame) -> pd.DataFrame:
    """Some rows of `seasons`, with each fit's runs spread over their `simulations`.

    Each variant and scenario bears the whole of every fit that it uses, as it would on its own.
    """
    if "twin_fit" not in chosen or chosen["twin_fit"].isna().all():
        return chosen
    runs = chosen["twin_fit"].map(seasons.groupby("twin_fit")["fit_simulations"].sum())
    sharers = chosen.groupby(["scenario", "variant", "twin_fit"])["twin_fit"].transform("size")
    share = (runs.astype(float) / sharers).fillna(0)
    return chosen.assign(simulations=chosen["simulations"].astype(float) + share)


def fallback_warnings(seasons: pd.DataFrame) -> list[str]:
    """A result without the twin must not pass for one with it."""
    if "twin_fallback" not in seasons:
        return []
    warnings = []
    fitted = seasons[["region", "year", "variant", "twin_fit", "twin_fallback"]]
    for variant, own in fitted.dropna(subset="twin_fit").groupby("variant"):
        without = own.dropna(subset="twin_fallback")
        if len(without):
            first = without.iloc[0]
            warnings.append(
                f"{variant} went without the twin in {len(without)} of {len(own)} season(s), "
                f"such as {first['region']} {first['year']}. {first['twin_fallback']}"
            )
    return warnings
