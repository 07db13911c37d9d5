"""Recorded yields, however their table is laid out."""

import pytest

from agrischolar.errors import InputError
from agrischolar.reading.layout import Layout
from agrischolar.reading.yield_units import kg_ha_in
from agrischolar.reading.yields import YieldOptions, read_yields

WANTED = {("Medak", 2000): 2001.5, ("Medak", 2001): 2002, ("Kolar", 2001): 900}
LONG = "region,year,yield_kg_ha\nMedak,2000,2001.5\nMedak,2001,2002\nKolar,2001,900\n"


def read(tmp_path, text, **options):
    (tmp_path / "y.csv").write_text(text, "utf-8")
    return read_yields(tmp_path / "y.csv", Layout(), "maize", 56, YieldOptions(**options))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LONG + "Kolar,2000,-1\nKolar,2002,0\nKolar,2003,NA\n", {}),
        (
            "Dist Code,Year,State Name,Dist Name,RICE YIELD (Kg per ha),MAIZE AREA (1000 ha),"
            "MAIZE YIELD (Kg per ha)\n1,2000,T,Medak,5,6,2001.5\n1,2001,T,Medak,5,6,2002\n"
            "2,2001,K,Kolar,5,6,900\n",
            {},
        ),
        (
            "District;Crop year;Crop;Season;Yield (t/ha)\nMedak;2000-01;Maize;Kharif;2,0015\n"
            "Medak;2001-02;Maize;Kharif;2,002\nMedak;2001-02;Rice;Kharif;3\n"
            "Medak;2001-02;Maize;Rabi;7\nKolar;2001-02;MAIZE;Kharif;0,9\n",
            {"where": {"season": "Kharif"}},
        ),
        ("Maize\nDistrict,2000,2001\nMedak,2001.5,2002\nKolar,-,900\n", {"unit": "kg/ha"}),
        ("Year,Medak (q/ha),Kolar (q/ha)\n2000,20.015,\n2001,20.02,9\n", {}),
        (
            "Area,Year,Unit,Value\nMedak,2000,100 g/ha,20015\nMedak,2001,kg/ha,2002\n"
            "Kolar,2001,hg/ha,9000\n",
            {"name": ["area"], "column": "value"},
        ),
    ],
)
def test_layouts(tmp_path, text, options):
    entries = read(tmp_path, text, **options).entries
    assert {(e.name, e.year): e.kg_ha for e in entries if e.kg_ha} == pytest.approx(WANTED)


def test_a_zero_is_a_failed_crop_only_if_the_user_says_so(tmp_path):
    text = LONG + "Kolar,2002,0\nKolar,2003,-1\n"
    assert [e.kg_ha for e in read(tmp_path, text).entries[3:]] == [None, None]
    assert [e.kg_ha for e in read(tmp_path, text, keep_zeros=True).entries[3:]] == [0, None]


@pytest.mark.parametrize(
    ("unit", "kg_ha"),
    [
        ("Yield, Mg ha⁻¹", 1000),
        ("yield_t_ha", 1000),
        ("Yield in quintals per hectare", 100),
        ("lb/ac", 1.12085),
        ("YIELD, MEASURED IN BU / ACRE", 62.768),
    ],
)
def test_units(unit, kg_ha):
    assert kg_ha_in(unit, 56, "y") == pytest.approx(kg_ha, rel=1e-4)


@pytest.mark.parametrize("unit", ["1000 kg/ha", "'000 lb/acre", "thousand kg per ha", "kg"])
def test_a_multiple_is_not_taken_for_its_unit(unit):
    with pytest.raises(InputError, match="no known unit"):
        kg_ha_in(unit, 56, "y")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("yield_kg_ha", "yield", "states no known unit"),
        ("yield_kg_ha", "yield (1000 kg/ha)", "no one column is plainly"),
        ("yield_kg_ha", "yield (tons/acre)", "a ton may be"),
        ("yield_kg_ha", "yield_t_ha", "the unit or the decimal mark is wrong"),
        ("yield_kg_ha", "rice yield (kg/ha)", "--column, from: 'rice yield"),
        ("region", "taluk", "Name their column with --name"),
        ("Kolar,2001", "Kolar,2001-05", "line 4: '2001-05' is no year"),
        ("Kolar", "", "line 4 names no region"),
        ("900", "poor", "line 4: 'poor' is no yield"),
    ],
)
def test_refusals(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, LONG.replace(old, new))
