"""Regions from a file of boundaries, or from a grid."""

import json
import pickle
import zipfile

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely.geometry import shape

from agrischolar.backtesting.prepare import prepare
from agrischolar.config.experiment import load_experiment
from agrischolar.errors import InputError
from agrischolar.geography import extra
from agrischolar.geography.shapes import grid_cells, outlines, site_in
from agrischolar.results.regions import write_regions
from agrischolar.weather.coverage import usable_regions
from tests.geography.maps import BOWTIE, DEFAULTS, NAMES, districts, load, write_districts

SITES = [(17.5, 78.5), (17.5, 79.5), (18.5, 78.5)]


def sites(experiment):
    return [(region.latitude, region.longitude) for region in experiment.regions]


def zipped(folder, frame):
    frame.to_file(folder / "d.shp")
    with zipfile.ZipFile(folder / "all of it.zip", "w") as archive:
        for part in folder.glob("d.*"):
            archive.write(part, f"maps/{part.name}")
        archive.writestr("__MACOSX/maps/._d.shp", "")
    return folder / "all of it.zip"


@pytest.mark.parametrize("kind", ["geojson", "gpkg", "shp", "zip"])
def test_every_format_gives_the_same_regions_from_another_crs(tmp_path, kind):
    frame, path = districts().to_crs("EPSG:32644"), tmp_path / f"d.{kind}"
    if kind == "zip":
        path = zipped(tmp_path, frame)
    else:
        frame.to_file(path)
    experiment = load(path, attributes={"area_ha": "MAIZE_HA"})
    assert [region.name for region in experiment.regions] == NAMES
    assert sites(experiment) == SITES
    assert [region.area_ha for region in experiment.regions] == [1.25, None, 300]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_geojson_as_windows_saves_it(tmp_path, encoding):
    text = districts(state=["Pará", "b", "c"]).to_json(ensure_ascii=False)
    (tmp_path / "d.geojson").write_text(text, encoding)
    assert load(tmp_path / "d.geojson").regions[0].name == "Medak (Pará)"


def test_a_layer_is_chosen_and_never_guessed(tmp_path):
    path = tmp_path / "d.gpkg"
    districts().iloc[:1].to_file(path, layer="states")
    districts().to_file(path, layer="districts")
    assert len(load(path, layer="districts").regions) == 3
    with pytest.raises(InputError, match="Set `layer` to one of: 'states', 'districts'"):
        load(path)


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
@pytest.mark.parametrize("kind", ["geojson", "gpkg", "shp"])
def test_a_file_with_no_crs_is_refused_until_it_is_given(tmp_path, kind):
    path = tmp_path / f"d.{kind}"
    districts().to_crs("EPSG:32644").set_crs(None, allow_override=True).to_file(path)
    with pytest.raises(InputError, match="`crs: EPSG:4326`"):
        load(path)
    assert sites(load(path, crs="EPSG:32644")) == SITES


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"name": "district"}, r"named Aurangabad. Tell them apart with `name: \[district, state"),
        ({"name": []}, "say which attribute names a region"),
        ({"name": "taluk"}, "no attribute 'taluk'. Choose from:.*'district'"),
        ({"where": {"state": "Bihaar"}}, "no feature has 'Bihaar'.*Bihar, Maharashtra"),
        ({"attributes": {"maize_ha": "area_ha"}}, "Write the key first"),
        ({"attributes": {"area_ha": "state"}}, r"Medak \(Telangana\), area_ha: expected a number"),
        ({"leave_out": "Medak (Telengana)"}, r"Did you mean 'Medak \(Telangana\)'"),
        ({"sheet": "a"}, "a table's option"),
        ({"crs": "UTM"}, "is no coordinate reference system"),
    ],
)
def test_refusals(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        load(write_districts(tmp_path), **keys)


def test_a_damaged_file_and_a_missing_extra_are_refused(tmp_path, monkeypatch):
    path = write_districts(tmp_path)
    path.write_text(path.read_text().replace('"Feature"', '"feature"', 1))
    with pytest.raises(InputError, match="feature 1 lacks"):
        load(path)
    path.write_text(path.read_text()[:-40])
    with pytest.raises(InputError, match="breaks off"):
        load(path)
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\.\[geo\]"):
        load(path)


def test_a_filter_makes_short_names_enough(tmp_path):
    where = {"state": ["Bihar", "Telangana"]}
    experiment = load(write_districts(tmp_path), name="district", where=where)
    assert [region.name for region in experiment.regions] == ["Medak", "Aurangabad"]


def test_missing_and_broken_boundaries_are_named_and_can_be_left_out_or_mended(tmp_path):
    path = write_districts(tmp_path, geometry=[shapely.box(78, 17, 79, 18), None, BOWTIE])
    with pytest.raises(InputError) as refusal:
        prepare(load(path))
    assert f"{NAMES[1]} has no geometry.\n{NAMES[2]} has a broken boundary" in str(refusal.value)
    kept, (warning,) = usable_regions(load(path, leave_out="unusable"))
    assert [region.name for region in kept.regions] == NAMES[:1]
    assert all(name in warning for name in NAMES[1:])
    assert len(usable_regions(load(path, repair=True, leave_out=[NAMES[1]]))[0].regions) == 2
    assert usable_regions(load(path).select(regions=NAMES[0]))[1] == []
    with pytest.raises(InputError, match="has no geometry"):
        load(path).select(regions=NAMES[1])


def test_boundaries_and_areas_reach_only_the_map(tmp_path):
    round_one = shapely.Point(78.5, 17.5).buffer(0.5, quad_segs=500)
    path = write_districts(tmp_path, geometry=[round_one] * 3)
    drawn = load(path, {"area_ha": 5}, where={"district": "Medak"})
    listed = DEFAULTS | {"name": NAMES[0], "latitude": 17.5, "longitude": 78.5}
    plain = load_experiment({"variants": ["pop"], "regions": [listed]})
    assert drawn.regions[0].model_copy(update={"area_ha": None}) == plain.regions[0]
    assert "coordinates" not in drawn.model_dump_json()
    one, other = prepare(drawn), prepare(plain)
    assert dict(one.fingerprints) == dict(other.fingerprints)
    assert b"coordinates" not in pickle.dumps(one.jobs[0])

    features = []
    for experiment in (drawn, plain):
        write_regions(tmp_path, experiment)
        features += json.loads((tmp_path / "regions.geojson").read_text())["features"]
    assert [one["properties"]["area_ha"] for one in features] == [5, None]
    assert features[1]["geometry"] == {"type": "Point", "coordinates": [78.5, 17.5]}
    outline = shape(features[0]["geometry"])
    assert outline.exterior.is_ccw
    assert len(outline.exterior.coords) < 200
    assert outline.symmetric_difference(round_one).area < 0.01 * round_one.area


def test_a_grid_over_a_box():
    grid = {"latitude": [-0.5, 0.5], "longitude": [36, 36.75], "step_deg": 0.5}
    experiment = load(None, grid=grid)
    names = ["0.25S 36.25E", "0.25S 36.625E", "0.25N 36.25E", "0.25N 36.625E"]
    assert [region.name for region in experiment.regions] == list(experiment.boundaries) == names
    assert sites(experiment)[1] == (-0.25, 36.625)
    with pytest.raises(InputError, match="over the limit"):
        load(None, grid=grid | {"step_deg": 0.001})


@given(st.floats(-80, 70), st.floats(-170, 160), st.floats(0.01, 2), st.floats(0.3, 5))
def test_a_grids_cells_fill_its_box_once(south, west, step_deg, steps):
    span = step_deg * steps
    cells = grid_cells((south, south + span), (west, west + span), step_deg).values()
    assert sum(cell.area for cell in cells) == pytest.approx(span**2, rel=1e-5)
    assert shapely.union_all(list(cells)).area == pytest.approx(span**2, rel=1e-5)


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=20),
    st.sampled_from([1e-6, 1e-3, 1]),
)
def test_the_site_is_inside_any_shape_and_the_outline_keeps_its_area(squares, size_deg):
    whole = shapely.union_all([shapely.box(x, y, x + 1, y + 1) for x, y in squares])
    whole = shapely.transform(whole, lambda points: points * size_deg + (78, 17))
    latitude, longitude = site_in(whole)
    assert shapely.intersects_xy(whole, longitude, latitude)
    outline = shapely.from_geojson(outlines({"a": whole})["a"])
    assert outline.area == pytest.approx(whole.area, rel=0.01)
