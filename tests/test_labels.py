"""Ground truth, rays, and effects over a user's own image."""

import runpy
import sys

import numpy as np
import pytest
from helpers import TESTS, ball, centroid, ocean, path, plume, run, slab
from PIL import Image
from scipy.ndimage import binary_erosion, gaussian_filter, map_coordinates

import seasmoke as ss

FX, CX, CY, SIZE = 110.0, 50.0, 30.0, (96, 72)
CAMERA = {"position": [0.3, -4, 1], "heading": 0, "pitch": 0, "intrinsics": [FX, FX, CX, CY]}
PHOTO = np.random.default_rng(0).integers(0, 256, (*SIZE[::-1], 3), np.uint8)
ROWS, COLUMNS = np.indices(SIZE[::-1])
WAYS = np.dstack([(COLUMNS - CX) / FX, np.ones(ROWS.shape), (CY - ROWS) / FX])


@pytest.fixture(scope="module")
def smoke():
    return run(plume(effect={"rate": 4e-5, "color": "#000000"}, wind={"speed": 0.5}, camera=CAMERA), 1.5)


@pytest.fixture(scope="module")
def fire():
    return run(plume(effect={"type": "fire", "rate": None, "power": 6e4}, camera=CAMERA), 1)


def integrated(sim, far):
    """The optical depth to each pixel's depth, and the mean depth at which light first scatters."""
    depths = 2.5 + 0.005 * (np.arange(600) + 0.5)
    points = np.add(CAMERA["position"], WAYS[:, :, None] * depths[:, None])
    steps = sim["gas"].density.sample(points) * (depths < far[..., None]) * np.linalg.norm(WAYS, axis=2)[..., None]
    steps *= 8700 * (depths[1] - depths[0])
    weights = np.exp(steps / 2 - steps.cumsum(axis=2)) * steps
    return steps.sum(axis=2), weights @ depths / (weights.sum(axis=2) + 1e-30)


def test_transmittance_rays_and_smoke_depth_are_those_of_the_grid(smoke):
    picture = smoke.render(SIZE, passes=["smoke_depth"])
    depth, middle = integrated(smoke, picture.depth)
    assert depth.max() > 1.5
    assert np.abs(picture.transmittance - np.exp(-depth)).max() < 0.02
    assert picture.smoke_depth[depth > 0.1] == pytest.approx(middle[depth > 0.1], abs=0.02)
    assert np.isinf(picture.smoke_depth[depth == 0]).all()
    found = smoke.cast(CAMERA["position"], WAYS)
    assert np.exp(-found.optical_depth) == pytest.approx(np.exp(-depth), rel=0.02)
    assert found.range == pytest.approx(picture.depth * np.linalg.norm(WAYS, axis=2), rel=1e-4)


def test_rays_meet_objects_the_sea_particles_and_snow():
    scene = ocean(hs=1.5, tp=5, objects={"wall": slab([0, 9, 9], [20, 0, 0]), "vent": ball(1, (9, 0, 4))})
    sim = ss.Simulation(scene)
    ways = np.random.default_rng(0).normal(size=(500, 3)) * [1, 1, 0.3] - [0, 0, 1.2]
    hits = [0, 0, 3] + sim.cast([0, 0, 3], ways).range[:, None] * ways / np.linalg.norm(ways, axis=1, keepdims=True)
    assert hits[:, 2] == pytest.approx(sim["sea"].height(hits), abs=0.01)
    assert sim.cast([0, 0, 4], [[2, 0, 0], [0, 0, 1]]).range == pytest.approx([20, np.inf])
    sim.update({"effects.puffs": {"type": "particle_smoke", "source": "vent", "burst": 50_000, "rate": 1e-4}})
    through_a_ball = 8700 * 1e-4 / (4 / 3 * np.pi) * 2
    assert sim.cast([0, 0, 4], [1, 0, 0]).optical_depth == pytest.approx(through_a_ball, rel=0.25)
    sim.update({"effects.puffs": None, "effects.snow": {"type": "snow", "precipitation": 1, "cell": 1, "flakes": 0}})
    assert sim.cast([0, 0, 4], [[1, 0, 0], [0, 0, 1]], 100).optical_depth == pytest.approx([0.05, 0.25], rel=0.01)
    for origins, directions in (([0, 0], [1, 0]), ([0, 0, 0], [0, 0, 0]), ([0, 0, np.nan], [1, 0, 0])):
        with pytest.raises(ss.SceneError):
            sim.cast(origins, directions)


def test_temperature_is_the_hottest_on_each_ray_and_clean_has_no_effect(fire):
    picture = fire.render(SIZE, passes=["temperature", "clean", "layer", "linear"])
    hottest = fire["gas"].temperature.values.max()
    assert 0.6 * hottest < picture.temperature.max() <= hottest
    assert picture.temperature[0, 0] == pytest.approx(15, abs=1e-3)
    assert np.array_equal(picture.clean, fire.render(SIZE, effects=False).rgb)
    assert picture.clean.max() < 200 < picture.rgb.max()
    assert np.abs(picture.clean[:9, :9].astype(int) - picture.rgb[:9, :9]).max() <= 1
    assert picture.layer[..., 3] == pytest.approx(1 - picture.transmittance, abs=1e-3)
    assert (picture.layer[..., :3] <= picture.linear + 1e-5).all() and picture.layer[..., 0].max() > 1
    with pytest.raises(ss.SceneError, match='Did you mean "motion"'):
        fire.render(passes=["motoin"])


def test_smoke_dims_a_photograph_by_its_transmittance_and_goes_behind_what_is_nearer(smoke):
    depth = np.where(COLUMNS < 45, 2.0, np.where(ROWS % 2, np.nan, 0))
    picture = smoke.render(background=PHOTO, depth=depth)
    free = picture.transmittance == 1
    assert free[:, :45].all() and 0.05 < (~free).mean() < 0.5
    assert np.array_equal(picture.rgb[free], PHOTO[free])
    assert np.array_equal(picture.depth, np.where(COLUMNS < 45, 2, np.inf))
    decoded = ss.scene.values.linear
    assert decoded(picture.rgb / 255) == pytest.approx(
        decoded(PHOTO / 255) * picture.transmittance[..., None], abs=0.01
    )
    halved = smoke.render(background=PHOTO, depth=np.full(ROWS.shape, 4.0)).transmittance
    assert np.abs(halved - np.exp(-integrated(smoke, np.full(ROWS.shape, 4.0))[0])).max() < 0.02


def test_only_holdouts_hide_effects_in_a_photograph(fire):
    sim, wall = fire.copy(), slab([4, 0.1, 9], [0, -2, 0], solid=False)
    bare = sim.render(background=PHOTO).rgb
    changed = (bare != PHOTO).any(axis=2)
    assert 0.02 < changed.mean() < 0.5 and bare[changed, 0].mean() > PHOTO[changed, 0].mean()
    sim.update({"objects.wall": wall})
    assert np.array_equal(sim.render(background=PHOTO).rgb, bare)
    sim.update({"objects.wall.holdout": True, "objects.wall.visible": False})
    assert np.array_equal(sim.render(background=PHOTO).rgb, PHOTO)


def test_the_sea_is_laid_in_below_the_horizon():
    picture = ss.Simulation(ocean(hs=0.2, scene={"camera": CAMERA})).render(background=PHOTO)
    assert np.array_equal(picture.rgb[:29], PHOTO[:29])
    assert picture.rgb[40:].std(axis=(0, 1)).max() < 25


def test_matching_takes_on_exposure_tint_and_haze(smoke):
    sim = smoke.copy()
    sim.update({"effects.gas.color": "#b0b0b0", "effects.gas.extinction": 1e5})

    def seen(color, depth=None):
        picture = sim.render(background=np.full(PHOTO.shape, color, np.uint8), depth=depth, match=True)
        return picture.rgb[picture.mask("gas", 0.99)].mean(axis=0)

    assert (seen(30) < 0.4 * seen(140)).all()
    assert (np.diff(seen([60, 90, 140])) > 8).all()
    far = ss.Camera(position=(0, -3000, 1), look_at=(0, 0, 1), fov=0.05)
    clear, hazy = (
        np.where(ROWS[..., None] < 20, 200, np.full(PHOTO.shape, dark, np.uint8)).astype(np.uint8) for dark in (5, 170)
    )
    dark = [smoke.render(None, far, one, np.full(ROWS.shape, 4e3), match=True).rgb[20:].min() for one in (clear, hazy)]
    assert dark[0] < 20 and dark[1] > 130


@pytest.fixture(scope="module")
def snowfall():
    snow = {"type": "snow", "precipitation": 2, "initial_depth": 0, "time_scale": 0, "flakes": 0, "cell": 1}
    return ss.Simulation({"camera": CAMERA, "effects": {"snow": snow}})


@pytest.mark.parametrize("match", [False, True])
def test_snowfall_hazes_a_photograph_by_its_depths(snowfall, match):
    depth = np.select([ROWS < 10, COLUMNS < 30, COLUMNS < 60], [np.inf, 8.0, 100.0], 400.0)
    picture = snowfall.render(background=PHOTO, depth=depth, match=match, passes=["clean"])
    per_metre = snowfall.cast([0, 0, 1], [0, 1, 0], 1).optical_depth
    expected = np.exp(-per_metre * np.maximum(depth * np.linalg.norm(WAYS, axis=2) - 10, 0))
    assert picture.transmittance[10:] == pytest.approx(expected[10:], abs=1e-3)
    assert picture.opacity["snow"][:10].min() > 0.95
    near, middle, far, sky = (picture.rgb[depth == one] for one in (8, 100, 400, np.inf))
    assert np.array_equal(near, PHOTO[depth == 8]) and np.array_equal(picture.clean, PHOTO)
    assert near.std() > 1.3 * middle.std() > 3 * far.std() > 3 * sky.std() and sky.mean() > 150
    assert np.array_equal(snowfall.render(background=PHOTO).rgb, PHOTO)


@pytest.mark.parametrize("hole", [0, np.nan, np.inf, -1])
def test_holes_in_a_depth_map_get_the_haze_around_them(snowfall, hole):
    depth = np.where(COLUMNS < 48, 5.0, 150.0)
    whole = snowfall.render(background=PHOTO, depth=depth).rgb
    depth[:30:3, 10:30:3] = depth[40:45, 70:80] = hole
    assert np.abs(snowfall.render(background=PHOTO, depth=depth).rgb - whole.astype(int)).max() <= 1
    assert np.array_equal(snowfall.render(background=PHOTO, depth=0 * ROWS / 1).rgb, PHOTO)


def test_a_photograph_may_come_in_many_forms_and_mistakes_are_named(smoke, tmp_path):
    expected, image = smoke.render(background=PHOTO).rgb, Image.fromarray(PHOTO)
    image.save(tmp_path / "plain.png")
    (exif := Image.Exif())[274] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    for form in (
        PHOTO / 255,
        PHOTO.astype(np.uint16) * 257,
        image.convert("RGBA"),
        tmp_path / "plain.png",
        tmp_path / "turned.png",
    ):
        assert np.array_equal(smoke.render(background=form).rgb, expected)
    for keys, problem in (
        ({"background": PHOTO, "size": (10, 10)}, "size: "),
        ({"background": PHOTO * 1.0}, "from 0 to 1"),
        ({"background": PHOTO, "depth": np.ones((3, 3))}, "height and width"),
        ({"background": PHOTO, "depth": np.ones(ROWS.shape, np.uint16)}, "no unit"),
        ({"background": tmp_path / "none.jpg"}, "cannot be read"),
        ({"depth": np.ones(ROWS.shape)}, "needs a background"),
    ):
        with pytest.raises(ss.SceneError, match=problem):
            smoke.render(**keys)


def warp_errors(sim, values, where, size=(192, 144), dt=1 / 30):
    """How far the next frame is from this one, with none, too little, all and too much of the motion undone."""
    before = sim.render(size, passes=["motion"])
    sim.advance(dt)
    one, other = (gaussian_filter(values(picture) * 1.0, 0.7) for picture in (before, sim.render(size)))
    shift, inside = dt * np.moveaxis(before.motion, 2, 0)[::-1], binary_erosion(where(before), iterations=4)
    warped = [map_coordinates(other, np.indices(one.shape) + k * shift, mode="nearest") for k in (0, 0.7, 1, 1.3)]
    return [np.abs(each - one)[inside].mean() for each in warped]


def test_motion_warps_one_frame_onto_the_next():
    camera = {"position": path([0, -5, 2], [2, -5, 2], 1), "look_at": [0, 0, 0.5], "fov": 30}
    crate = slab([1, 1, 1], path([1, 0, 0.5], [-2, 0, 0.5], 1), spin=90, color="#c03020")
    windy = {
        "wind": {"speed": 2, "profile": "uniform"},
        "camera": {"position": [0.5, -4, 0.8], "look_at": [0.5, 0, 0.8]},
    }
    grid = plume(effect={"rate": 1e-3, "stop": 0.1}, **windy)
    burst = {"type": "particle_smoke", "source": "vent", "burst": 3000, "rate": 1e-4, "stop": 0.1}
    solid, gas = (lambda one: one.rgb[..., 1]), (lambda one: one.opacity["gas"])
    for scene, values, where in (
        ({"camera": camera}, solid, lambda one: one.depth < 10),
        ({"camera": camera, "objects": {"crate": crate}}, solid, lambda one: one.rgb[..., 0] / 2 > one.rgb[..., 1]),
        (grid, gas, lambda one: one.mask("gas", 0.02)),
        (grid | {"effects": {"gas": burst}}, gas, lambda one: one.mask("gas", 0.02)),
    ):
        plain, short, warped, long = warp_errors(run(scene, 0.3), values, where)
        assert warped < min(0.3 * plain, short, long)


def example(name, folder, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name, str(folder / "out.png")])
    return runpy.run_path(str(TESTS.parent / "docs/examples" / name))


def test_smoke_and_snow_in_the_motorcycle_photograph(tmp_path, monkeypatch):
    made = example("motorcycle.py", tmp_path, monkeypatch)
    picture, depth = made["picture"], made["depth"]
    assert picture.mask("smoke").mean() > 0.02 and picture.mask("snow")[-40:].mean() > 0.8
    assert not picture.mask("smoke")[depth < 2.4].any()
    untouched = (picture.transmittance == 1) & (picture.opacity["snow"] == 0)
    assert untouched.mean() > 0.1
    assert np.array_equal(picture.rgb[untouched], made["photograph"][untouched])


def test_a_mujoco_body_floats_and_trails_smoke(tmp_path, monkeypatch):
    made = example("mujoco_raft.py", tmp_path, monkeypatch)
    sim = made["sim"]
    assert np.mean(made["freeboards"][20:]) == pytest.approx(0.8 - 1800 / (1025 * 6), abs=0.05)
    assert sim["raft"].position == pytest.approx(made["data"].qpos[:3]) and sim["raft"].position[0] > 2
    assert centroid(sim["smoke"].density)[0] < sim["vent"].position[0] - 1
