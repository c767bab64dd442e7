"""The camera, the light, and pictures that need no camera or light."""

import numpy as np
import pytest
from helpers import ball, path, plume, run, slab

import seasmoke as ss
from seasmoke.device import read
from validation.light import SUNS, cloud, frame_of, rendered, traced

PLAIN = {"ground": False, "sky": {"cloud_cover": 1}}
AHEAD = {"position": [0, 0, 0], "heading": 0, "pitch": 0, "intrinsics": [400, 400, 49.5, 49.5]}


@pytest.mark.parametrize("sun", ["front", "behind"])
@pytest.mark.parametrize("color", [0.04, 0.85])
@pytest.mark.parametrize("depth", [2, 10])
def test_a_lit_cloud_is_as_bright_as_a_path_tracer_finds(depth, color, sun):
    extinction = cloud(depth, seed=3)
    frame = frame_of(extinction, color, SUNS[sun])
    assert rendered(frame) == pytest.approx(traced(extinction, frame, 8000), rel=0.2)


def darkness(sim, camera):
    """The share of each pixel of the middle rows that something black hides."""
    sim.render((100, 100), AHEAD | camera)
    light = read(sim._renderer._screen.radiance)[44:56, :, 1].mean(axis=0)
    return (light[0] - light) / (light[0] - light.min())


def blurred_pixels(profile):
    return 3 * np.clip(profile * (1 - profile), 0, 1).sum()  # the length of one ramp, as there are two


def test_a_moving_object_streaks_unless_the_camera_follows_it():
    post = slab([0.8, 0.01, 9], path([0, 10, 0], [20, 10, 0], 1), color="#000000")
    sim = ss.Simulation(PLAIN | {"objects": {"post": post}}, quality="high")
    sim.advance(1e-3)
    sim.update({"objects.post.position": {"times": [-1, 1], "values": [[-20, 10, 0], [20, 10, 0]]}}, teleport=True)
    assert blurred_pixels(darkness(sim, {})) < 1
    assert blurred_pixels(darkness(sim, {"shutter": 0.0125})) == pytest.approx(10, rel=0.2)
    assert blurred_pixels(darkness(sim, {"shutter": 0.0125, "parent": "post", "position": [0, -10, 0]})) < 1


def test_a_moving_camera_streaks_what_stands_still():
    sim = ss.Simulation(
        PLAIN | {"objects": {"post": slab([0.8, 0.01, 9], [0, 10, 0], color="#000000")}}, quality="high"
    )
    pan = {"shutter": 0.02, "heading": {"times": [-1, 1], "values": [-57.3, 57.3]}}
    assert blurred_pixels(darkness(sim, pan)) == pytest.approx(8, rel=0.2)


@pytest.mark.parametrize("focus", [1, 4])
def test_depth_of_field_is_that_of_a_thin_lens(focus):
    sim = ss.Simulation(
        PLAIN | {"objects": {"post": slab([0.16, 0.001, 9], [0, 2, 0], color="#000000")}}, quality="high"
    )
    diameter = 400 * (0.024 * 4 / 16) * abs(1 / focus - 1 / 2) * 4  # pixels, at f/4
    assert blurred_pixels(darkness(sim, {"f_stop": 4, "focus": 2})) < 1
    assert blurred_pixels(darkness(sim, {"f_stop": 4, "focus": focus})) == pytest.approx(0.86 * diameter, rel=0.25)


def test_smoke_stays_sharp_before_a_blurred_background_and_labels_are_never_blurred():
    sim, camera = (
        run(plume(effect={"rate": 1e-3}), 0.5),
        {"position": [0, -2.5, 0.5], "look_at": [0, 0, 0.5], "fov": 20},
    )
    sharp, veil = sim.render((96, 96), camera), read(sim._renderer._screen.veil).copy()
    soft = sim.render((96, 96), camera | {"f_stop": 0.7})
    assert np.abs(read(sim._renderer._screen.veil) - veil)[..., 3].mean() < 0.01
    assert (
        np.abs(np.diff(soft.rgb[:60, :12].astype(int), axis=0)).max()
        < 0.6 * np.abs(np.diff(sharp.rgb[:60, :12].astype(int), axis=0)).max()
    )
    assert np.array_equal(soft.depth, sharp.depth)
    assert np.array_equal(soft.transmittance, sharp.transmittance)


def test_a_camera_orbits_and_rides():
    objects = {"mark": ss.Sphere(radius=0.5, position=(0, 0, 1)), "cart": ball(position=(5, 0, 1), rotation=[0, 0, 90])}
    sim = ss.Simulation({"objects": objects | {"east": ss.Sphere(radius=0.1, position=(2, 0, 1))}})
    sim.advance(3)
    orbit = {"position": [0, -5, 1], "look_at": "mark", "orbit": 30}
    for camera in (orbit, {"parent": "cart", "position": [0, 0, 0]}):
        assert sim.render((9, 9), camera).depth[4, 4] == pytest.approx(2.9, abs=1e-3)
    with pytest.raises(ss.SceneError, match=r"camera\.parent: there is no object"):
        sim.render((9, 9), {"parent": "kart", "position": [0, 0, 0]})


def test_a_glowing_ball_lights_the_ground_by_the_inverse_square():
    lamp = {"type": "sphere", "radius": 0.1, "position": [0, 0, 2], "glow": 1e5, "color": "#ffffff"}
    light = []
    for scene in ({"objects": {"lamp": lamp}, "sun": {"elevation": -30}}, {"sun": {"elevation": -30}}):
        sim = ss.Simulation(scene | {"sky": {"cloud_cover": 0}})
        sim.render((32, 32), {"position": [0, 0, 1], "pitch": -90, "orthographic": 0.3})
        light.append(read(sim._renderer._screen.radiance)[..., 1].mean())
    sky = 0.02 * (1.5 - 2 / 3)  # cd/m², the mean of the night's
    assert light[0] / light[1] == pytest.approx(1e5 * 0.1**2 / 2**2 / sky, rel=0.1)


@pytest.mark.parametrize(
    "effect",
    [{"type": kind} for kind in ("smoke", "particle_smoke", "snow", "ocean")]
    + [{"type": "fire", "power": power} for power in (50, 1e5, 2e7)],
    ids=str,
)
def test_an_effect_alone_is_framed_and_exposed(effect):
    sim = ss.Simulation({"effects": {"it": effect}}, quality="draft")
    sim.advance(min(4, 0.3 * effect.get("power", 1e9) ** 0.2))
    picture = sim.render((160, 90))
    red, green, blue = picture.rgb.astype(int).transpose(2, 0, 1)
    shown = (red > 205) & (red > blue + 70) if effect["type"] == "fire" else picture.mask("it", 0.3)
    rows, columns = np.nonzero(shown)
    assert 40 < green.mean() < 225
    assert (picture.rgb.min(axis=2) > 250).mean() < 0.01
    assert np.ptp(rows) > 18
    assert abs(columns.mean() - 80) < 16
    assert effect["type"] in ("snow", "ocean") or not (shown[-1].any() or shown[:, [0, -1]].any())


def test_exposure_does_not_pump_as_a_fire_flickers():
    sim, skies, flames = ss.Simulation({"effects": {"fire": {"type": "fire", "power": 3e5}}}, quality="draft"), [], []
    for _ in range(60):
        sim.advance(1 / 20)
        rgb = sim.render((96, 54)).rgb
        skies.append(rgb[:12, :12].mean())
        flames.append((rgb[..., 0] > 200).sum())
    assert np.ptp(skies) < 0.5
    assert np.std(flames[20:]) > 0.05 * np.mean(flames[20:])


def strays(rgb):
    """Pixels that are black or white among neighbours that are all far from that."""
    grey = rgb.mean(axis=2)
    around = np.array([np.roll(grey, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x])
    lone = ((grey < 6) & (around.min(axis=0) > 60)) | ((grey > 250) & (around.max(axis=0) < 90))
    return int(lone[1:-1, 1:-1].sum())


@pytest.mark.parametrize("name", ["harbour", "explosion"])
def test_no_sun_or_camera_gives_a_nan_or_a_stray_pixel(name):
    sim = ss.Simulation(ss.load(name).changed({"warmup": 0}), quality="draft")
    sim.advance(1.2)
    smoke = sim[next(iter(sim.scene.gases))].density
    thickest = smoke.origin + smoke.cell * np.array(np.unravel_index(smoke.values.argmax(), smoke.values.shape))
    surface = float(sim["sea"].height([0, -9])) if sim.scene.ocean else 0
    lens = {"shutter": 0.02, "f_stop": 2, "look_at": [0, 0.01, 2]}
    cameras = [None, *(lens | {"position": place} for place in (thickest, [0, -9, surface + 0.01], [0, -9, surface]))]
    for elevation in (-90, -7, -0.3, 0, 2, 45, 90):
        sim.update({"sun.elevation": elevation, "sun.azimuth": 0})
        for camera in cameras:
            assert strays(sim.render((96, 54), camera).rgb) == 0
            light = read(sim._renderer._screen.radiance)
            assert np.isfinite(light).all() and light.min() >= 0


def test_the_qualities_show_the_same_scene():
    pictures = []
    for quality in ("draft", "standard", "high"):
        sim = ss.Simulation("explosion", quality=quality)
        sim.advance(0.8)
        pictures.append(sim.render((160, 90)))
    for picture in pictures[:2]:
        assert picture.rgb.mean(axis=(0, 1)) == pytest.approx(pictures[2].rgb.mean(axis=(0, 1)), rel=0.08)
        assert picture.box("blast", 0.5) == pytest.approx(pictures[2].box("blast", 0.5), abs=8)


def test_sparks_rise_from_a_fire_and_end_with_it():
    sim = run(plume(effect={"type": "fire", "rate": None, "power": 5e4, "sparks": 300, "stop": 1}), 1)
    volume = sim.frame().volumes[0]
    sparks = read(volume.flame.sparks)
    places = sparks[sparks[:, 3] > 0, :3] + volume.origin
    assert 100 < len(places) <= 300
    assert np.median(places, axis=0) == pytest.approx([0, 0, 1.1], abs=0.5)
    sim.advance(2)
    assert not read(sim.frame().volumes[0].flame.sparks)[:, 3].any()
