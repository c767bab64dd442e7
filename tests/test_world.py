"""Wind, sun, and the ways in which objects move."""

import numpy as np
import pytest
from helpers import path, plume, run

import seasmoke as ss
from seasmoke.scene.values import at
from seasmoke.world.sun import sun_direction
from seasmoke.world.wind import WindField


def test_the_wind_has_its_speed_at_the_reference_height_and_a_log_profile():
    wind = WindField(ss.Wind(speed=8, direction=0, roughness=0.01, gustiness=0), 0).velocity(np.array([10, 2, 0]), 3)
    assert wind[:, 1] == pytest.approx([-8, -8 * np.log(200) / np.log(1000), 0], rel=2e-3)
    assert wind[:, [0, 2]] == pytest.approx(0)


def test_stable_air_has_more_shear_than_unstable_air():
    aloft = [
        WindField(ss.Wind(speed=5, obukhov_length=length), 0).velocity(np.array([50.0]), 0, False)[0, 0]
        for length in (30, None, -30)
    ]
    assert aloft[0] > aloft[1] > aloft[2] > 5


def test_gusts_have_the_surface_layers_variance():
    field = WindField(ss.Wind(speed=10), 7)
    gusts = np.array([field.velocity(np.array([10.0]), time)[0] for time in np.arange(0, 2000, 0.31)])
    friction = 0.4 * 10 / np.log(10 / 0.03)
    assert gusts.mean(axis=0) == pytest.approx([10, 0, 0], abs=0.05)
    assert gusts.std(axis=0) == pytest.approx([2.5 * friction, 2 * friction, 0], rel=0.05)


def test_keyframes_hold_ease_and_turn_the_short_way():
    keys = ss.Keyframes(times=[1, 3, 4], values=[350, 10, 10])
    assert [at(keys, time) for time in (0, 2, 9)] == [350, 180, 10]
    assert at(keys, 2, compass=True) % 360 == 0
    smooth = ss.Keyframes(times=[0, 1, 2, 5], values=[0, 1, 9, 9], interpolation="smooth")
    values = np.array([at(smooth, time) for time in np.linspace(0, 5, 501)])
    assert (np.diff(values) >= -1e-12).all()
    assert values[[1, 100, 300]] == pytest.approx([0, 1, 9], abs=1e-3)


def test_the_sun_is_due_south_at_solar_noon():
    site = {"latitude": 51.48, "longitude": 0, "timezone": "Europe/London"}
    x, y, z = sun_direction(ss.load({"site": site, "sun": {"time": "2024-06-21T13:02:00"}}), 0)
    assert np.degrees([np.arctan2(x, -y), np.arcsin(z)]) == pytest.approx([0, 90 - 51.48 + 23.44], abs=0.2)


def test_a_child_rides_on_its_spinning_parent():
    hub = ss.Box(position=path([0, 0, 1], [2, 0, 1], 2), spin=(0, 0, 90))
    sim = run(ss.Scene(objects={"hub": hub, "tip": ss.Sphere(parent="hub", position=(2, 0, 0))}), 1)
    assert sim["tip"].position == pytest.approx([1, 2, 1])
    assert sim["tip"].rotation == pytest.approx([0, 0, 90])
    assert sim["tip"].velocity == pytest.approx([1 - np.pi, 0, 0], abs=1e-3)
    sim.update({"objects.hub.spin": [0, 0, -30]})
    sim.advance(1)
    assert sim["tip"].rotation == pytest.approx([0, 0, 60])


def test_a_push_gives_a_parabola_and_then_rest():
    bomb = ss.Sphere(radius=0.2, position=(0, 0, 0.2), mass=2, push=ss.Push(impulse=(4, 0, 16), time=1))
    sim = run(ss.Scene(objects={"bomb": bomb}), 1)
    assert sim["bomb"].position == pytest.approx([0, 0, 0.2])
    sim.advance(1)
    assert sim["bomb"].position == pytest.approx([2, 0, 8.2 - 9.80665 / 2])
    assert sim["bomb"].velocity == pytest.approx([2, 0, 8 - 9.80665], abs=1e-3)
    sim.advance(5)
    assert [sim["bomb"].position[2], *sim["bomb"].velocity] == pytest.approx([0.2, 0, 0, 0], abs=1e-6)
    rested = sim["bomb"].position
    sim.update({"objects.bomb.position": [0, 0, 3]})
    assert sim["bomb"].position == pytest.approx(rested)
    sim.advance(1)
    assert sim["bomb"].position == pytest.approx([0, 0, 3])


def test_terrain_has_north_at_the_top_and_replaces_the_ground(tmp_path):
    from PIL import Image

    Image.fromarray(np.array([[65535, 65535], [0, 0]], np.uint16)).save(tmp_path / "slope.png")
    slope = ss.Terrain(file=tmp_path / "slope.png", size=(20, 10, 4))
    sim = ss.Simulation(ss.Scene(objects={"slope": slope}))
    depth = sim.render((9, 5), ss.Camera(position=(0, 0, 50), look_at=(0, 0, 0), orthographic=15)).depth
    assert depth[1:4, 4] == pytest.approx([46.8, 48, 49.2], abs=1e-3)
    assert np.isinf(depth[0]).all()


def test_an_update_turns_the_wind_without_a_restart():
    sim = run(plume(wind={"speed": 0, "gustiness": 0, "profile": "uniform"}), 0.5)
    sim.update({"wind.speed": 2, "wind.direction": 180, "effects.gas.rate": 3e-4})
    sim.advance(0.1)
    assert sim.stats()["gas"]["held_kg"] == pytest.approx(8e-5, rel=1e-3)
    assert sim["gas"].velocity.sample([0.8, -0.8, 2.8]) == pytest.approx([0, 2, 0], abs=0.05)
    with pytest.raises(ss.SceneError, match=r"wind\.speed"):
        sim.update({"wind.direction": 0, "wind.speed": -1})
    assert sim.scene.wind.direction == 180
