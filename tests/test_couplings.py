"""The effects act on each other. Each test compares a scene with one in which only the cause is missing."""

import dataclasses

import numpy as np
import pytest
from helpers import assert_ledger_closes, ball, centroid, coordinates, mass, ocean, path, plume, run, slab, snowy

import seasmoke as ss
from seasmoke.device import read
from seasmoke.rendering.camera import place_camera

COARSE = {"cell": 0.1}
NIGHT = {"sun": {"elevation": -20}, "scenery": False}


def radiance(sim, camera, frame=None, size=(64, 48)):
    """Of the simulation's frame or another, in cd/m²."""
    frame = frame or sim.frame()
    sim._renderer.draw(frame, place_camera(ss.Camera(**camera), None, frame, *size))
    return read(sim._renderer._screen.radiance).copy()


def with_effects(scene, **effects):
    return scene | {"effects": scene["effects"] | effects}


def fire(**keys):
    return {"type": "fire", "rate": None, "power": 100e3} | keys


def test_one_gust_bends_flame_carries_smoke_slants_snow_and_roughens_the_sea():
    wind = {"speed": 2.5, "gustiness": 4, "profile": "uniform"}
    box = {"size": [5, 4, 2], "cell": 0.14, "offset": [1.5, 0, 0.6]}
    scene = plume(ball(0.25, (0, 0, 2)), domain=box, effect=fire(), wind=wind, seed=2)
    scene = with_effects(
        scene, sea={"type": "ocean", "resolution": 64, "cascades": 2}, snow={"type": "snow", "flakes": 2000, "cell": 1}
    )
    sim, rows = ss.Simulation(scene | {"sun": {"elevation": 90}, "sky": {"cloud_cover": 0}}, quality="draft"), []
    beside_the_glitter = {"position": [500, 0, 5], "pitch": -63, "orthographic": 30}
    sim.advance(1)
    for _ in range(24):
        sim.advance(0.25)
        before = sim["snow"].positions
        sim.advance(0.05)
        gust = sim._world.wind.velocity(np.array([2.0]), sim.time)[0]
        flame, smoke = (centroid(grid) - [0, 0, 2] for grid in (sim["gas"].flame, sim["gas"].density))
        slant = np.median(sim["snow"].positions - before, axis=0)
        glitter = radiance(sim, beside_the_glitter, size=(24, 24)).mean()
        rows.append([gust[1], np.linalg.norm(gust), flame[1], smoke[1], slant[1], glitter])
    across, speed, flame, smoke, slant, glitter = np.transpose(rows)
    assert np.corrcoef(across, flame)[0, 1] > 0.6
    assert np.corrcoef(across, smoke)[0, 1] > 0.5
    assert np.corrcoef(across, slant)[0, 1] > 0.95
    assert np.corrcoef(speed, glitter)[0, 1] > 0.6
    assert glitter.max() > 1.3 * glitter.min()


@pytest.mark.parametrize("cloud_cover", [0, 1])
@pytest.mark.parametrize("below", ["snow", "sea"])
def test_smoke_shadows_snow_and_water(below, cloud_cover):
    ceiling = slab([1.6, 1.6, 0.3], [0, 0, 0.6], solid=False, visible=False)
    light = {"sun": {"elevation": 90}, "sky": {"cloud_cover": cloud_cover}}
    scene = plume(ceiling, domain=COARSE | {"offset": [0, 0, 0.9]}, effect={"power": 0, "rate": 0.05}, **light)
    surface = {"type": "snow", "initial_depth": 0.2, "precipitation": 0, "area": [4, 4], "cell": 0.25}
    sim = run(
        with_effects(scene, under=surface if below == "snow" else {"type": "ocean", "hs": 0}) | {"wind": {"speed": 0}},
        0.1,
    )
    camera, frame = {"position": [0, 0, 0.3], "pitch": -90, "orthographic": 0.4}, sim.frame()
    assert radiance(sim, camera).mean() < 0.6 * radiance(sim, camera, dataclasses.replace(frame, volumes=[])).mean()


def test_flame_lights_flakes():
    scene = with_effects(
        plume(domain=COARSE, effect=fire(), **NIGHT), snow={"type": "snow", "precipitation": 8, "cell": 1}
    )
    sim, away = run(scene, 0.6), {"position": [0, 1.5, 1], "heading": 0, "pitch": 35}
    lit, frame = radiance(sim, away), sim.frame()
    (volume,) = frame.volumes
    out = dataclasses.replace(volume, flame=dataclasses.replace(volume.flame, usual=0))
    red, _, blue = (lit - radiance(sim, away, dataclasses.replace(frame, volumes=[out]))).mean(axis=(0, 1))
    assert red > 0.3 * lit[..., 0].mean()
    assert red > 3 * blue


@pytest.mark.parametrize("wind", [0, 5])
def test_flame_is_mirrored_in_the_sea(wind):
    """In a calm the image is the flame upside down. Waves draw it out toward the camera."""
    scene = plume(ball(0.2, (0, 0, 1.2)), domain=COARSE, effect=fire(), **NIGHT)
    sea = {"type": "ocean", "resolution": 64, "cascades": 2, "beaufort": (wind / 0.836) ** (2 / 3), "fetch": 500}
    sim = run(with_effects(scene, sea=sea) | {"wind": {"speed": 0}}, 0.8)
    red = radiance(sim, {"position": [0, -12, 0.6], "pitch": 0, "fov": 30}, size=(64, 128))[..., 0]
    above, below = red[:64], red[:63:-1]
    assert below[:, 26:38].sum() > 0.03 * above.sum()
    assert below[:, 26:38].mean() > 10 * below[:, :10].mean()
    if not wind:  # seen from 0.6 m up, its image is 1.2 m lower than it would be from the surface
        shift = round(1.2 / 12 * 64 / np.tan(np.radians(15)))
        assert np.corrcoef(above[shift:].ravel(), below[:-shift].ravel())[0, 1] > 0.8


def test_smoke_is_mirrored_in_the_sea():
    scene = plume(ball(0.4, (0, 0, 1)), domain=COARSE, effect={"rate": 5e-3, "color": "#101010"}, wind={"speed": 0})
    sim = run(with_effects(scene | {"sun": {"azimuth": 270}}, sea={"type": "ocean", "hs": 0}), 0.3)
    image = {"position": [0, -10, 1], "look_at": [0, 0, -1], "fov": 2}
    clear = radiance(sim, image, dataclasses.replace(sim.frame(), volumes=[]))
    assert radiance(sim, image).mean() < 0.4 * clear.mean()


def snow_around(effect):
    snow = {"type": "snow", "area": [3, 3], "cell": 0.5, "flakes": 60_000}
    return run(with_effects(plume(domain=COARSE, effect=effect), snow=snow), 1.5)


def test_flakes_ride_a_plume():
    sim = snow_around({"power": 0, "exit_speed": 6})
    before = sim["snow"].positions
    air = sim["gas"].velocity.sample(before)
    sim.advance(0.01)
    moved, stirred = (sim["snow"].positions - before) / 0.01, np.linalg.norm(air, axis=1) > 0.7
    assert np.median(moved[~stirred, 2]) < -0.7
    assert (moved[stirred, 2] > 0).mean() > 0.2
    assert np.median(np.abs(moved - air + [0, 0, 1])[stirred]) < 0.25


def test_flakes_melt_near_a_fire():
    sim = snow_around(fire())
    heat, flakes = sim["gas"].temperature, sim["snow"].positions
    places = coordinates(heat).reshape(3, -1).T + 0.03
    inside = (np.abs(flakes[:, :2]) < 1).all(axis=1) & (flakes[:, 2] < 1.5)
    share_of_air = (heat.sample(places[places[:, 2] < 1.5]) > 150).mean()
    assert share_of_air > 0.01
    assert (heat.sample(flakes[inside]) > 150).mean() < 0.15 * share_of_air


def test_a_fire_melts_the_snow_that_it_shines_on():
    snow = {"type": "snow", "area": [10, 10], "cell": 0.2, "initial_depth": 0.1, "precipitation": 0, "time_scale": 3600}
    wall = slab([0.1, 3, 2], [-0.7, 0, 1])
    sim = run(with_effects(plume(objects={"wall": wall}, domain=COARSE, effect=fire()), snow=snow), 1, 10)
    near, shaded, far = sim["snow"].depth([[1, 0], [-1, 0], [4.5, 4.5]])
    assert near < 0.02
    assert (shaded, far) == pytest.approx([0.1, 0.1], rel=0.1)
    stats = sim.stats()["snow"]
    assert stats["lying_kg"] + stats["melted_kg"] + stats["escaped_kg"] == pytest.approx(stats["fallen_kg"], rel=1e-4)


def test_flakes_vanish_in_the_sea():
    sim = run(with_effects(ocean(hs=2, tp=5), snow={"type": "snow", "flakes": 30_000, "cell": 1}), 4, 5)
    flakes = sim["snow"].positions
    clearance = flakes[:, 2] - sim["sea"].height(flakes)
    assert 0 <= clearance.min() < 0.01
    assert flakes[:, 2].min() < -0.3  # they fall into the troughs
    assert sim.stats()["snow"]["lying_kg"] == 0


def test_snow_lies_on_a_floating_deck_and_sails_with_it():
    objects = {
        "raft": slab([4, 3, 1], path([0, 0, 0], [30, 0, 0], 5), floats=True),
        "awning": slab([1, 3, 0], [1.5, 0, 1.5], parent="raft"),
    }
    scene = with_effects(snowy(objects, wind=2), sea={"type": "ocean", "hs": 0.5, "tp": 4, "resolution": 64})
    sim = run(scene, 5, 10)
    deck = sim["raft"].position
    open_, covered, awning, sea = sim["snow"].load(deck + np.array([[-1, 0, 3], [1.5, 0, 1], [1.5, 0, 3], [-9, 0, 3]]))
    assert (open_, covered, awning, sea) == pytest.approx([98, 0, 98, 0], abs=3)
    assert sim.stats()["snow"]["lying_kg"] == pytest.approx(12 * 10, rel=0.06)
    assert sim["snow"].roofs()["awning"]["mean_load_pa"] == pytest.approx(98, rel=0.06)
    sim.update({"effects.snow.flakes": 0})
    picture = sim.render((9, 9), {"position": deck + np.array([-1, 0, 9]), "pitch": -90, "orthographic": 0.3})
    assert picture.opacity["snow"].min() == 1
    top = deck[2] + 9 - picture.depth[4, 4]
    below = sim["snow"].depth([[deck[0] - 1, deck[1], top + dz] for dz in (0.01, -0.8)])
    assert below[0] > 0.05 and below[1] == 0


def test_a_moving_roof_keeps_its_snow_from_the_ground_and_a_fixed_one_from_it():
    objects = {"cart": slab([2, 2, 0], path([0, 0, 1], [0.01, 0, 1], 9)), "roof": slab([1, 4, 0], [0.5, 0, 2])}
    sim = run(snowy(objects), 3, 5)
    loads = sim["snow"].load([[-0.5, 0, 1.5], [0.5, 0, 1.5], [-0.5, 0, 0.5], [-3, 0, 0.5]])
    assert loads == pytest.approx([58.9, 0, 0, 58.9], abs=1)
    stats = sim.stats()["snow"]
    assert (stats["fallen_kg"], stats["lying_kg"]) == pytest.approx([6 * 256] * 2, rel=0.005)


def test_what_starts_to_move_takes_its_snow_along_until_it_tips_over():
    sim = run(snowy({"crate": slab([2, 2, 1], [0, 0, 0.5])}), 2, 5)
    sim.update({"objects.crate.position": [5, 0, 3], "effects.snow.precipitation": 0})
    twin = sim.copy()
    for one in (sim, twin):
        one.advance(1)
        assert one["snow"].load([[5, 0], [0, 0]]) == pytest.approx([39.2, 0], abs=0.5)
    sim.update({"objects.crate.rotation": [90, 0, 0]})
    sim.advance(1)
    stats = sim.stats()["snow"]
    assert stats["escaped_kg"] == pytest.approx(4 * 4, rel=0.1)
    assert stats["lying_kg"] + stats["escaped_kg"] == pytest.approx(stats["fallen_kg"], rel=1e-4)
    assert twin.stats()["snow"]["escaped_kg"] < 1


@pytest.mark.parametrize("follow", ["fixed", "carry"])
def test_gas_stays_above_the_water(follow):
    vent = ball(0.3, path([0, 0, 0.5], [0.5, 0, 0.5], 3), rotation=[180, 0, 0])
    box = {"size": [4, 4, 3], "cell": 0.1, "offset": [0, 0, -0.3], "follow": follow}
    scene = plume(vent, domain=box, effect={"power": 0, "exit_speed": 3}, wind={"speed": 0})
    sim, lowest = ss.Simulation(with_effects(scene, sea={"type": "ocean", "hs": 0.8, "tp": 3, "resolution": 64})), 9
    for _ in range(10):
        sim.advance(0.3)
        density = sim["gas"].density
        x, y, z = coordinates(density)
        clearance = z - sim["sea"].height(np.stack([x, y], axis=-1)[:, :, :1])
        assert density.values[clearance < -0.06].sum() <= 1e-6 * density.values.sum()
        lowest = min(lowest, z[density.values > 0.05 * density.values.max()].min())
    assert lowest < 0
    assert mass(density) > 0.25 * sim.stats()["gas"]["emitted_kg"]
    assert_ledger_closes(sim)


def test_a_source_on_the_sea_bed_is_refused():
    scene = with_effects(plume(ball(position=(0, 0, -9))), sea={"type": "ocean", "hs": 1, "resolution": 64})
    with pytest.raises(ss.SceneError, match=r"effects\.gas\.source: .* the sea"):
        run(scene, 0.1)
