import numpy as np
import pytest
from hypothesis import given, strategies as st

from identities import integer, positive, real, symmetric, vector
from identities.checking.search.chart import Chart
from identities.domains.points import as_box
from tests.identities.spaces import POINTS, RANDOMS, assert_inside, seeded, space_of


@seeded
@given(POINTS, RANDOMS, st.booleans(), st.sampled_from([1, 1e3, 1e300]))
def test_any_variables_give_a_point_of_the_domain(space_and_point, random, crosses_scales, size):
    space, point = space_and_point
    with np.errstate(all="ignore"):
        chart = Chart(space, point, crosses_scales)
        moved = chart.point(np.array([size * random.gauss(0, 1) for _ in chart.start]))
    assert all(moved[size] == point[size] for size in space.sizes)
    assert_inside(space, space.fit(moved))


@pytest.mark.parametrize("crosses_scales", [False, True])
@pytest.mark.parametrize("domain", [real(), positive(), real(hi=5), real(-1, 3)])
def test_the_start_gives_about_the_original_point(domain, crosses_scales):
    chart = Chart(space_of(x=domain), {"x": as_box(2.0)}, crosses_scales)
    assert chart.point(chart.start)["x"] == pytest.approx(2, abs=0.05)


def test_the_ends_of_a_range_are_reached():
    chart = Chart(space_of(x=real(-1, 3)), {"x": as_box(2.0)}, crosses_scales=False)
    assert [chart.point(np.array([z]))["x"] for z in (0, np.pi / 2)] == [-1, 3]


def test_only_free_coordinates_are_variables():
    space = space_of(n=integer(1, 5), k=integer(0, 3), a=symmetric("n"), c=vector(2, real(1, 1)))
    point = {"n": as_box(3), "k": as_box(1), "a": as_box([1.0] * 9, (3, 3)), "c": as_box([1.0, 1.0], (2,))}
    assert len(Chart(space, point, crosses_scales=False).start) == 6
