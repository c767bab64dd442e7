"""Flakes, and snow as it is drawn."""

import numpy as np
import pytest
from helpers import path, plume, run, slab, snowy

import seasmoke as ss
from seasmoke.device import read


def velocities(sim, span=0.02):
    """Of the flakes that did not start again."""
    before = sim["snow"].positions
    sim.advance(span)
    moves = sim["snow"].positions - before
    kept = np.abs(moves).max(axis=1) < 1
    return before[kept], moves[kept] / span


def test_flakes_fall_at_real_speeds_and_flutter():
    _, velocity = velocities(run(snowy(flakes=20_000), 0.2))
    assert 0.85 < -velocity[:, 2].max() < -velocity[:, 2].min() < 1.17
    assert velocity[:, 2].std() > 0.03
    assert np.abs(velocity[:, :2].mean(axis=0)).max() < 0.02 < 0.1 < velocity[:, 0].std() < 0.3


def test_wind_snowfall_and_count_change_live():
    sim = run(snowy(flakes=5000, scene={"wind": {"profile": "uniform", "gustiness": 0}}), 0.2)
    before = sim["snow"].positions
    sim.update({"wind.speed": 4, "wind.direction": 0, "effects.snow.flakes": 8000})
    np.testing.assert_array_equal(sim["snow"].positions[:5000], before)
    assert len(sim["snow"].positions) == 8000
    assert velocities(sim)[1].mean(axis=0)[:2] == pytest.approx([0, -4], abs=0.03)
    sim.update({"effects.snow.precipitation": 0})
    assert sim["snow"].positions.shape == (0, 3)
    assert sim.render((32, 32)).transmittance.min() == 1


def test_flakes_go_around_a_wall_and_stay_spread_out():
    sim = run(snowy({"wall": slab([0.3, 8, 2], [0, 0, 1])}, 4, flakes=40_000), 8, 10)
    place, velocity = velocities(sim)
    low = (np.abs(place[:, 1]) < 2) & (place[:, 2] > 0.5) & (place[:, 2] < 1.5)
    upwind, before, behind = (velocity[low & (np.abs(place[:, 0] - x) < 0.4)].mean(axis=0) for x in (-7, -0.6, 3))
    assert before[0] < 0.7 * upwind[0] > behind[0]
    assert before[2] > upwind[2] + 0.2
    counts = np.histogramdd(place[place[:, 2] > 2.5], 3)[0]
    assert counts.max() < 1.5 * counts.min()


@pytest.mark.parametrize("wind", [0, 20])
def test_no_flake_is_in_a_solid_or_under_the_ground(wind):
    objects = {"shed": slab([2, 2, 2], [7.5, 0, 1]), "house": {"type": "greenhouse", "length": 6, "span": 6}}
    sim = ss.Simulation(snowy(objects, wind, flakes=30_000))
    for _ in range(20):
        place = sim["snow"].positions
        assert place[:, 2].min() >= 0
        assert not (np.abs(place - [7.5, 0, 1]) < 0.999).all(axis=1).any()
        assert not (np.abs(place - [0, 0, 0.7]) < [2.5, 2, 0.7]).all(axis=1).any()
        sim.advance(0.2)


def test_a_moving_roof_catches_flakes():
    sim = run(snowy({"roof": slab([8, 8, 0], path([0, 0, 2], [0.3, 0, 2], 3))}, flakes=20_000), 3, 10)
    assert not (np.abs(sim["snow"].positions - [0, 0, 1]) < [3, 3, 0.9]).all(axis=1).any()


def test_it_snows_wherever_the_camera_is_but_not_under_a_roof():
    def hidden(sim, position):
        return 1 - sim.render((160, 90), {"position": position, "pitch": 0}).transmittance.mean()

    hall = {"hall": slab([300, 300, 6], [1e3, 0, 2.9])}
    sim = run(snowy(hall, flakes=40_000, time_scale=1), 0.1)
    here, far, aloft = (hidden(sim, position) for position in ([0, -20, 2], [1e5, 3e4, 2], [0, 0, 300]))
    assert 0.003 < far < here < 4 * far
    assert 0.5 * far < aloft < 2 * far
    assert hidden(sim, [1e3, 0, 2]) < 1e-5
    sim.update({"effects.snow.precipitation": 0.3})
    assert hidden(sim, [0, 0, 300]) < 0.5 * aloft


def test_thick_smoke_hides_the_flakes_behind_it():
    wall = {"type": "box", "size": [1.5, 0.3, 1.5], "position": [0, 0, 1.5], "solid": False, "visible": False}
    scene = plume(wall, domain={"offset": [0, 0, 0]}, effect={"power": 0, "rate": 0.05, "color": "#000000"})
    scene["effects"]["snow"] = {"type": "snow", "precipitation": 5}
    sim, camera = run(scene, 0.1), {"position": [0, -0.3, 1.5], "pitch": 0}
    picture = sim.render((64, 64), camera)
    assert picture.opacity["snow"].max() > 0.1
    assert np.quantile(picture.rgb, 0.99) < 30


def test_the_cover_fades_in_and_has_its_thickness():
    camera, opacities = {"position": [0, 0, 10], "pitch": -90, "orthographic": 20}, []
    for depth in (0, 0.001, 0.004, 0.3):
        sim = ss.Simulation(snowy({"roof": slab(rotation=[0, 0, 30])}, precipitation=0, initial_depth=depth))
        picture = sim.render((100, 100), camera)
        opacities.append(picture.opacity["snow"].mean())
    assert opacities[0] == 0 < 0.1 < opacities[1] < 0.4 < opacities[2] < 0.8 < 0.99 < opacities[3]
    assert 10 - picture.depth[[50, 20, 2], [50, 20, 2]] == pytest.approx([2.3, 0.3, 0.3], abs=1e-3)
    under = sim.render((32, 32), {"position": [0, 0, 1.5], "pitch": -90})
    assert not under.opacity["snow"].any()


def test_the_crest_of_snow_against_other_snow_is_smooth():
    view = {"camera": {"position": [0, -7, 1.8], "look_at": [0, 0, 0.7], "fov": 8}, "scenery": False}
    light = {"sun": {"elevation": 8, "azimuth": 180}, "sky": {"cloud_cover": 0}}
    mound = {"mound": {"type": "sphere", "radius": 3, "position": [0, 0, -2.4]}}
    sim = ss.Simulation(snowy(mound, 0, view | light, precipitation=0, initial_depth=0.3))
    picture = sim.render((96, 54))
    down, across = (
        np.abs(np.diff(picture.rgb.mean(axis=2), axis=axis))[np.abs(np.diff(np.log(picture.depth), axis=axis)) > 0.1]
        for axis in (0, 1)
    )
    assert len(across) > 5 and across.mean() < down.mean()  # the risers of stairs would be the sharpest steps


def test_shadows_on_snow_are_blue_and_every_pixel_is_finite():
    scene = {"sun": {"elevation": 45, "azimuth": 180}, "sky": {"cloud_cover": 0}}
    sim = ss.Simulation(snowy({"roof": slab(position=[0, -3, 5])}, 0, scene, precipitation=0, initial_depth=0.2))
    rgb = sim.render((64, 64), {"position": [0, 2, 4], "pitch": -90, "orthographic": 12}).rgb.astype(int)
    assert rgb[32, 32, 2] - rgb[32, 32, 0] > 25 > abs(rgb[32, 2, 2] - rgb[32, 2, 0])
    sim.update({"effects.snow.precipitation": 50})
    for z in (-1, 0.1, 0.2, 0.21, 5.1, 1e4):
        for elevation in (-20, 0, 90):
            sim.update({"sun.elevation": elevation})
            sim.render((31, 17), {"position": [0, -3, z], "pitch": -20})
            assert np.isfinite(read(sim._renderer._screen.radiance)).all()


def test_a_film_shows_what_is_behind_it_until_snow_hides_it():
    objects = {"film": slab(light_transmittance=0.8), "crop": slab([3, 3, 0.2], [0, 0, 0.1], color="#00ff00")}
    greenness = []
    for depth in (0, 0.01):
        sim = ss.Simulation(snowy(objects, precipitation=0, initial_depth=depth))
        red, green, _ = sim.render((9, 9), {"position": [0, 0, 9], "pitch": -90, "fov": 5}).rgb.mean(axis=(0, 1))
        greenness.append(green - red)
    assert greenness[0] > 40 > 15 > greenness[1]
