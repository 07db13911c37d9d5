"""Regions that are made together are those that would be made alone."""

from hypothesis import given, settings
from hypothesis import strategies as st

from agrischolar.config.region import Region
from agrischolar.config.region_maker import RegionMaker
from tests.builders import REGION

CHOICES = {
    "name": ["a", " b ", 7, ""],
    "latitude": [10, "12.5", True, 91],
    "elevation_m": [0, 900.5, float("nan")],
    "area_ha": [None, 0, 12.5, -1],
    "years": [2009, "2005-2007", "soon"],
    "soil": ["vertisol", {"preset": "alfisol", "albedo": 0.2}, "chalk"],
    "weather": ["other.csv", {"source": "power"}],
    "water": ["rainfed"],
    "crop": ["sorghum"],
}
CHANGES = st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in CHOICES.items()})


def outcome(make, keys):
    try:
        region = make(keys)
    except ValueError as error:
        return str(error)
    return region, region.model_dump_json(), region.model_fields_set, region.borrowed.keys


@settings(max_examples=25)
@given(st.lists(CHANGES, min_size=2, max_size=6))
def test_the_same_regions_and_the_same_refusals(changes):
    make = RegionMaker(None)
    for keys in (REGION | own for own in [{}, *changes]):
        assert outcome(make, keys) == outcome(Region.model_validate, keys)


def test_what_they_have_in_common_is_held_once():
    make = RegionMaker(None)
    one, other = make(REGION), make(REGION | {"name": "other", "latitude": 12})
    assert all(getattr(one, key) is getattr(other, key) for key in ("soil", "prices", "weather"))
