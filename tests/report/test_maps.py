"""The map's projection, its scale of colours, and what it puts in a page."""

import json
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agrischolar.report.map_scale import ZERO_COLOUR, Scale
from agrischolar.report.maps import Layer, Place, map_html
from agrischolar.report.projection import lay_out
from tests.report.folders import HOSTILE

M_PER_DEGREE = 111_195


def square(longitude, latitude, side_m):
    """As a file has it, with longitudes from −180 to 180."""
    half = side_m / M_PER_DEGREE / 2
    wide = half / math.cos(math.radians(latitude))
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    return [((longitude + x * wide + 180) % 360 - 180, latitude + y * half) for x, y in corners]


def parcel(name, longitude, latitude, side_m=300):
    return Place(name, latitude, longitude, [[square(longitude, latitude, side_m)]])


def drawing_of(page):
    return json.loads(re.search(r'<script type="application/json">(.*?)</script>', page)[1])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(-180, 180), st.floats(-85, 85)), min_size=1, max_size=4))
def test_a_parcel_keeps_its_area_wherever_it_and_the_others_lie(centres):
    sheet = lay_out([parcel(str(n), *centre) for n, centre in enumerate(centres)])
    assert sheet.shapes[0].rings
    for shape in sheet.shapes:
        if shape.rings:
            assert shape.width_m == pytest.approx(300, rel=0.01)
            assert np.ptp(shape.rings[0], axis=0).max() < 3000
        else:
            assert any(shape.nudge)
        assert (sheet.corners[0] <= shape.centre).all()
        assert (shape.centre <= sheet.corners[1]).all()


def test_neighbours_across_the_antimeridian_stay_neighbours():
    west, on, east = (parcel(str(at), at, -17, 20_000) for at in (179.5, 180, -179.5))
    sheet = lay_out([east, on, west])
    x = [shape.centre[0] for shape in sheet.shapes]
    half_a_degree_m = M_PER_DEGREE / 2 * math.cos(math.radians(17))
    assert -np.diff(x) == pytest.approx([half_a_degree_m] * 2, rel=0.01)
    assert {"179.6°E", "180°", "179.6°W"} <= {label for label, _ in sheet.meridians}


def test_places_around_a_pole_keep_their_shapes_and_the_world_has_no_ruler():
    sheet = lay_out([parcel(str(at), at, 70) for at in (-150, -60, 30, 120)])
    assert not sheet.is_world
    for shape in sheet.shapes:
        sides_m = np.hypot(*np.diff(shape.rings[0], axis=0).T)
        assert sides_m == pytest.approx([300] * 4, rel=0.05)
    world = [Place("Iowa", 42, -93), Place("Punjab", 31, 75), Place("Wagga", -35, 147)]
    assert drawing_of(map_html(world, [Layer("Gain", "", {})]))["step_m"] is None


@pytest.mark.parametrize("turn", [1, -1])
def test_a_hole_is_left_out_whichever_way_it_runs(turn):
    rings = [square(78, 17, 5000)[::turn], square(78, 17, 3000)]
    (shape,) = lay_out([Place("ring", 17, 78, [rings])]).shapes
    assert shape.width_m == pytest.approx(4000, rel=0.01)


def test_regions_at_one_place_do_not_hide_each_other():
    shapes = lay_out([parcel(name, 78, 17) for name in "abcde"]).shapes
    assert [bool(shape.rings) for shape in shapes] == [True, False, False, False, False]
    apart = [math.dist(a.nudge, b.nudge) for a in shapes for b in shapes if a is not b]
    assert min(apart) > 1.5


def test_parcels_far_apart_keep_their_outlines():
    places = [parcel("south", 77, 9, 200), parcel("north", 75, 32, 200)]
    drawing = drawing_of(map_html(places, [Layer("Gain", "", {})]))
    for place in drawing["places"]:
        moves = np.array(re.findall(r"-?\d+", place["path"])[2:], float).reshape(-1, 2)
        assert np.hypot(*moves.T) * drawing["step_m"] == pytest.approx([200] * 4, rel=0.05)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e7, 1e7), max_size=20))
def test_a_signed_scale_is_centred_on_zero_and_never_hides_a_sign(values):
    scale = Scale.of(values, signed=True)
    assert scale.breaks == tuple(-one for one in reversed(scale.breaks))
    edges = [-math.inf, *scale.breaks, math.inf]
    for value in values:
        shown = round(value, scale.decimals)
        if not shown:
            assert scale.colour(value) == ZERO_COLOUR
            continue
        index = scale.colours.index(scale.colour(value))
        assert edges[index] <= shown <= edges[index + 1]
        assert scale.colour(-value) == scale.colours[-1 - index]


def test_one_outlier_does_not_wash_out_the_rest():
    values = [*range(1, 100), 1e6]
    for signed in (True, False):
        assert len(set(map(Scale.of(values, signed).colour, values))) >= 4


def test_names_stay_text_and_no_result_is_not_zero():
    places = [Place(name, 17, 78 + n) for n, name in enumerate(HOSTILE)]
    values = dict(zip(HOSTILE, (0, None, math.nan), strict=False))
    page = map_html(places, [Layer(HOSTILE[0], HOSTILE[0], values, about=HOSTILE[0])])
    assert "<script>alert" not in page
    drawing = drawing_of(page)
    assert [place["name"] for place in drawing["places"]] == HOSTILE
    assert drawing["layers"][0]["values"] == [0, None, None, None]
