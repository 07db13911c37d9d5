"""Settings from a table joined by name, and from rasters."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from agrischolar.errors import InputError
from agrischolar.geography import rasters
from agrischolar.geography.shapes import area_ha
from agrischolar.weather.coverage import usable_regions
from tests.geography.maps import NAMES, load, write_districts, write_raster

SOILS = {1: "alfisol", 2: "vertisol", 3: "inceptisol", 9: None}


def soils(experiment):
    return [region.soil.preset for region in experiment.regions]


def write(path, text):
    path.write_text(text)
    return path


def test_a_table_is_joined_by_its_own_name_columns_and_overrides_attributes(tmp_path):
    text = "State;District;Water;Area (ha)\nBihar;Aurangabad;rainfed;7,5\nTelangana;Medak;;9\n"
    table, attributes = write(tmp_path / "t.csv", text), {"area_ha": "maize_ha"}
    experiment = load(write_districts(tmp_path), table=table, attributes=attributes)
    found = [(region.water, region.area_ha) for region in experiment.regions]
    assert found == [("irrigated", 9), ("rainfed", 7.5), ("irrigated", 300)]
    assert f"no row for {NAMES[2]}" in usable_regions(experiment)[1][0]


def test_names_that_differ_are_listed_on_both_sides(tmp_path):
    table = write(tmp_path / "t.csv", f"name,area_ha\nMedak,1\n{NAMES[1]},2\n{NAMES[2]},3\n")
    with pytest.raises(InputError, match=r"no region: Medak.\nRegions with no row: Medak \(Tel"):
        load(write_districts(tmp_path), table=table)


def test_coordinates_in_the_table_save_a_region_with_no_geometry(tmp_path):
    path = write_districts(tmp_path, geometry=[shapely.box(78, 17, 79, 18), None, None])
    table = write(tmp_path / "t.csv", f"name,lat,lon\n{NAMES[1]},24.7,84.4\n")
    experiment = load(path, table=table)
    assert [region.latitude for region in experiment.regions] == [17.5, 24.7]
    assert list(experiment.region_origin.unusable) == NAMES[2:]


def test_an_attributes_classes_are_mapped_to_soils_by_a_table(tmp_path):
    head = "class,soil,soil.sand_pct,soil.clay_pct,soil.organic_carbon_pct,soil.depth_mm\n"
    classes = write(tmp_path / "c.csv", head + "Black,vertisol,,,,\n7,,60,20,0.5,900\n0,null,,,,\n")
    path = write_districts(tmp_path, kind=["Black", "7", "0"])
    experiment = load(path, attributes={"soil": "kind"}, soil_classes=classes)
    assert soils(experiment) == ["vertisol", None]
    assert experiment.regions[1].soil.sand_pct == 60
    assert list(experiment.region_origin.unusable) == NAMES[2:]


def test_a_region_takes_its_commonest_farmed_soil_and_the_elevation_at_its_site(tmp_path):
    classes = [[9, 9, 0, 0], [9, 3, 0, 0], [2, 2, 1, 1], [1, 2, 0, 0]]
    heights = np.arange(4).reshape(2, 2) * 100
    given = {
        "soil": write_raster(tmp_path / "s.tif", classes, nodata=0),
        "elevation_m": write_raster(tmp_path / "e.tif", heights, step=1),
    }
    path = write_districts(tmp_path)
    experiment = load(path, rasters=given, soil_classes=SOILS)
    assert soils(experiment) == ["vertisol", "alfisol", "inceptisol"]
    assert [region.elevation_m for region in experiment.regions] == [200, 300, 0]
    wetter = [{"name": "wet", "region": {"water": "rainfed"}}]
    experiment = load(path, scenarios=wetter, rasters=given, soil_classes=SOILS)
    assert soils(experiment.under(experiment.scenarios[0])) == soils(experiment)


def test_a_raster_in_another_crs_is_read_where_it_lies(tmp_path):
    west_m, north_m = 78 * 111_319.49, 2_154_936  # 78° E and 19° N in web Mercator
    values = np.repeat([[1, 2]], 3, axis=0)
    file = write_raster(tmp_path / "s.tif", values, west_m, north_m, 111_319.49, "EPSG:3857")
    experiment = load(write_districts(tmp_path), rasters={"soil": file}, soil_classes=SOILS)
    assert soils(experiment) == ["alfisol", "vertisol", "alfisol"]


def test_every_region_that_a_raster_fails_is_named(tmp_path):
    file = write_raster(tmp_path / "s.tif", [[0], [5]], step=0.999, west=78, nodata=0)
    with pytest.raises(InputError) as refusal:
        load(write_districts(tmp_path), rasters={"soil": file}, soil_classes=SOILS)
    assert str(refusal.value).splitlines()[1:3] == [
        f"Each of these lies mostly on the class 5, which `soil_classes` lacks: {NAMES[0]}, "
        f"{NAMES[2]}.",
        f"{NAMES[1]} lies outside s.tif.",
    ]
    with pytest.raises(InputError, match=r"Maharashtra\) lies on a cell of s.tif that has no data"):
        usable_regions(load(write_districts(tmp_path), rasters={"elevation_m": file}))


@pytest.mark.parametrize(
    ("value", "crs", "keys", "message"),
    [
        (1, "EPSG:4326", {}, "say what a cell holds"),
        (1, None, {"unit": "ha"}, "has no coordinate reference system"),
        (40, "EPSG:4326", {"unit": "share"}, "a cell holds 40"),
        (-9999, "EPSG:4326", {"unit": "ha"}, "no-data value"),
        (1e7, "EPSG:4326", {"unit": "ha"}, "ha of land would grow"),
    ],
)
def test_refusals_of_an_area_raster(tmp_path, value, crs, keys, message):
    file = write_raster(tmp_path / "a.tif", np.full((4, 4), value), crs=crs)
    with pytest.raises(InputError, match=message):
        load(write_districts(tmp_path), rasters={"area_ha": {"file": file} | keys})


@pytest.fixture(scope="module")
def crop_map(tmp_path_factory):
    values = np.random.default_rng(0).uniform(0, 100, (40, 40))
    return write_raster(tmp_path_factory.mktemp("map") / "a.tif", values, step=0.05), values


@settings(max_examples=20)
@given(st.floats(78.6, 79.4), st.floats(17.6, 18.4), st.floats(0.001, 0.55))
def test_crop_area_is_each_cells_by_its_part_inside(crop_map, east, north, radius_deg):
    file, values = crop_map
    parcel = shapely.Point(east, north).buffer(radius_deg, quad_segs=2)
    rows, columns = np.mgrid[:40, :40] * 0.05
    cells = shapely.box(78 + columns, 18.95 - rows, 78.05 + columns, 19 - rows)
    parts = shapely.area(shapely.intersection(cells, parcel))
    with pytest.MonkeyPatch.context() as patch, rasters.open_raster(file, None, None) as raster:
        patch.setattr(rasters, "_STRIP_CELLS", 100)
        in_ha, in_pct = (raster.crop_area_ha(parcel, unit) for unit in ("ha", "pct"))
    assert in_ha == pytest.approx((parts * values).sum() / 0.05**2, rel=0.005)
    share = np.average(values, weights=parts) / 100
    assert in_pct == pytest.approx(share * area_ha(parcel), rel=0.005)


def test_the_area_of_a_degree_at_the_equator():
    assert area_ha(shapely.box(0, 0, 1, 1)) == pytest.approx(111.32 * 110.57 * 100, rel=1e-3)


def test_a_column_that_only_adjusts_the_soil_leaves_its_choice_to_the_raster(tmp_path):
    text = f"name,soil,soil.curve_number\n{NAMES[0]},,85\n{NAMES[1]},inceptisol,\n"
    given = {"soil": write_raster(tmp_path / "s.tif", np.full((4, 4), 2))}
    keys = {"table": write(tmp_path / "t.csv", text), "rasters": given, "soil_classes": SOILS}
    experiment = load(write_districts(tmp_path), {"soil": "alfisol"}, **keys)
    assert soils(experiment) == ["vertisol", "inceptisol", "vertisol"]
    assert experiment.regions[0].soil.curve_number == 85


def test_a_raster_whose_longitudes_run_to_360_serves_the_west(tmp_path):
    file = write_raster(tmp_path / "s.tif", [[1, 2, 3, 4]], west=0, north=45, step=90)
    with rasters.open_raster(file, None, None) as raster:
        assert [raster.at(0, east) for east in (10, 100, -100, -10)] == [1, 2, 3, 4]
        assert raster.classes(shapely.box(-95, 0, -80, 1)) == [4, 3]


@pytest.mark.parametrize("attribute", ["MAIZE AREA (1000 ha)", "corn_acres", "AREA_KM2"])
def test_an_attribute_in_another_unit_is_not_taken_for_hectares(tmp_path, attribute):
    path = write_districts(tmp_path, **{attribute: [1, 2, 3], "maize2000": [4, 5, 6]})
    with pytest.raises(InputError, match="another unit than area_ha"):
        load(path, attributes={"area_ha": attribute})
    assert load(path, attributes={"area_ha": "maize2000"}).regions[0].area_ha == 4
