"""What the terminal shows of a backtest with many regions."""

import re
from pathlib import Path

import pandas as pd

from agrischolar.cli.printing import folded
from agrischolar.cli.summary import print_result
from agrischolar.results.comparison import compare
from agrischolar.results.result import BacktestResult
from agrischolar.results.totals import totals
from tests.results.test_comparison import NO_ADVISORIES, table, variants


def test_many_regions_fit_two_screens(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    same = {"crop": "maize", "yield_kg_ha": 5000.0, "irrigation_mm": 200.0}
    one = table({"pop": range(90_000, 98_000, 1000), "fast": range(90_000, 98_000, 1000)}, **same)
    names = [f"district {number}" for number in range(100)]
    seasons = pd.concat([one] * len(names), keys=range(len(names))).reset_index(names=["n", "row"])
    gain = (seasons["variant"] == "fast") * 100.0 * (seasons["n"] - 10)
    seasons = seasons.assign(region=seasons["n"].map(names.__getitem__))
    seasons["profit"] = seasons["cash_margin"] = seasons["profit"] + gain
    own = variants("pop", "fast")
    warnings = [f"{name}.csv: rain is missing on {n} days." for n, name in enumerate(names)]
    weighted = totals(seasons, own, dict.fromkeys(names, 100_000))
    result = BacktestResult(
        Path("out"), seasons, NO_ADVISORIES, compare(seasons, own), warnings, totals=weighted
    )
    print_result(result, ())
    text = capsys.readouterr().out
    lines = [line for line in text.splitlines() if not line.startswith("Warning")]
    assert len(text.splitlines()) < 80
    assert max(map(len, lines)) <= 80
    assert "fast is ahead of pop in 89 of 100 regions." in text
    assert re.findall(r"^ *district (\d+) +([+-][\d,]+)", text, re.MULTILINE) == [
        *(("99", "+8,900"), ("98", "+8,800"), ("97", "+8,700")),
        *(("0", "-1,000"), ("1", "-900"), ("2", "-800")),
    ]
    assert "10,000,000 ha in 100 regions" in text
    assert re.search(r"pop +50.00 million +935.00 billion +20.00 billion", text)
    assert "+39.50 billion" in text
    assert "98 more warnings" in text


def test_only_warnings_of_a_kind_are_folded():
    cadence = "decides every 14 days. Raise `forecast.days` to cover it."
    many = [f"{name} {cadence}" for name in "abcdefgh"]
    others = [f"{name}: rain is missing on 3 May 2001." for name in "ab"] + ["a: its soil is thin."]
    first, second, count, *rest = folded([*many[:4], *others, *many[4:]])
    assert ([first, second], rest) == (many[:2], others)
    assert count.startswith("6 more warnings")
