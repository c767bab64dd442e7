"""Smoke from moving sources: the physical trail, and the paper's method."""

import numpy as np
import pytest
from helpers import assert_ledger_closes, ball, centroid, coordinates, mass, path, plume, run

import seasmoke as ss


@pytest.mark.parametrize("follow", ["scroll", "fixed"])
@pytest.mark.parametrize("radius", [0.01, 0.1])
def test_a_fast_source_leaves_an_even_trail_that_stays(follow, radius):
    domain = {"size": [30, 1, 1], "cell": 0.05, "offset": [0, 0, 0], "follow": follow}
    sim = run(
        plume(ball(radius, path([0, 0, 1], [10, 0, 1], 0.5)), domain=domain, effect={"power": 0, "stop": 0.5}), 0.5
    )
    for _ in range(2):
        density = sim["gas"].density
        x, per_metre = coordinates(density)[0, :, 0, 0], density.values.sum(axis=(1, 2)) * density.cell**2
        assert per_metre[(x > 0.3) & (x < 9.7)] == pytest.approx(1e-4 / 20, rel=0.2)
        assert centroid(density) == pytest.approx([5, 0, 1], abs=0.04)
        sim.advance(0.5)
    assert_ledger_closes(sim)


def test_a_fast_solid_source_leaves_an_unbroken_trail():
    domain = {"size": [14, 2, 2], "cell": 0.06, "offset": [-5, 0, 0], "follow": "scroll"}
    sim = run(plume(ball(0.15, path([0, 0, 2], [20, 0, 2], 1), solid=True), domain=domain, effect={"power": 0}), 0.4)
    density = sim["gas"].density
    x, along = coordinates(density)[0, :, 0, 0], density.values.sum(axis=(1, 2))
    trail = along[(x > 1.5) & (x < 7.5)]
    assert trail.min() > 0.2 * trail.mean()
    assert mass(density) == pytest.approx(4e-5, rel=0.01)


def test_an_update_is_motion_and_a_teleport_is_not():
    for teleport in (False, True):
        sim = ss.Simulation(plume(domain={"size": [6, 1, 1], "offset": [0, 0, 0]}, effect={"power": 0}))
        sim.update({"objects.vent.position": [2, 0, 0.4]}, teleport=teleport)
        sim.advance(0.1)
        assert sim["vent"].position == pytest.approx([2, 0, 0.4])
        assert sim["vent"].velocity == pytest.approx([0 if teleport else 20, 0, 0], abs=1e-3)
        assert centroid(sim["gas"].density)[0] == pytest.approx(2 if teleport else 1, abs=0.05)


def test_a_scrolling_domain_follows_in_every_direction_and_loses_nothing_unseen():
    corners = {"times": [0, 1, 2, 3], "values": [[0, 0, 1], [3, -2, 5], [-2, 2, 1], [0, 0, 1]]}
    sim = ss.Simulation(plume(ball(position=corners), domain={"follow": "scroll"}))
    for _ in range(12):
        sim.advance(0.25)
        centre = coordinates(sim["gas"].density).mean(axis=(1, 2, 3))
        assert centre - sim["vent"].position == pytest.approx([0, 0, 1.1], abs=0.0626)
        assert_ledger_closes(sim)
    sim.update({"objects.vent.position": [1e5, 0, 1]}, teleport=True)
    sim.advance(0.1)
    assert mass(sim["gas"].density) == pytest.approx(1e-5, rel=1e-3)
    assert_ledger_closes(sim)


def lag(speed, rotation=(0, 0, 0), **effect):
    """Of the smoke's centroid behind a carried source."""
    vent = ball(position=path([0, 0, 2], [0, 10 * speed, 2], 10), rotation=rotation)
    sim = run(plume(vent, domain={"size": [3, 4, 3], "offset": [0.1, -0.5, 0.5], "follow": "carry"}, effect=effect), 1)
    density = sim["gas"].density
    assert coordinates(density).mean(axis=(1, 2, 3)) - sim["vent"].position == pytest.approx([0.1, -0.5, 0.5])
    assert_ledger_closes(sim)
    return centroid(density) - sim["vent"].position


def test_drag_is_linear_in_the_sources_speed():
    still = lag(0, drag=1)
    assert lag(3, drag=0) == pytest.approx(still, abs=0.01)
    slow, fast = (lag(speed, drag=1)[1] - still[1] for speed in (1, 3))
    assert slow < -0.1
    assert fast == pytest.approx(3 * slow, rel=0.1)


def test_the_plume_leans_with_the_object():
    def lean(tilt):
        x, _, z = lag(0, (0, 40, 0), buoyancy_tilt=tilt)
        return np.degrees(np.arctan2(x, z))

    assert [lean(0), lean(0.5), lean(1)] == pytest.approx([0, 20, 40], abs=8)


@pytest.mark.parametrize("solid", [False, True])
def test_a_jet_leaves_along_the_sources_own_z(solid):
    nozzle = {"type": "cylinder", "radius": 0.2, "height": 0.3, "position": [0, 0, 1.5], "rotation": [0, 90, 0]}
    domain = {"size": [5, 2, 2], "offset": [1.5, 0, 0]}
    gas = run(plume(nozzle | {"solid": solid}, domain=domain, effect={"power": 0, "exit_speed": 3}), 1)["gas"]
    assert gas.velocity.sample([0.35, 0, 1.5])[0] == pytest.approx(3, rel=0.35)
    assert centroid(gas.density)[0] > 0.6
