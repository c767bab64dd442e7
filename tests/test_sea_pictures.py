"""The sea as it is drawn."""

import dataclasses

import numpy as np
import pytest
from helpers import ocean, scattered

import seasmoke as ss
from seasmoke.device import read
from seasmoke.rendering.camera import DIRECTION, ORIGIN, place_camera

OVERCAST = {"sky": {"cloud_cover": 1}, "sun": {"elevation": 60}, "air": {"visibility": 1e6}}


def from_above(height):
    return {"position": [0, 0, 300], "heading": 0, "pitch": -90, "orthographic": height}


def radiance(sim, size, camera=None):
    sim.render(size, camera)
    return read(sim._renderer._screen.radiance).copy()


@pytest.mark.parametrize(
    ("keys", "camera"),
    [
        ({"hs": 2, "tp": 6}, {"position": [0, 0, 3], "heading": 40, "pitch": -12}),
        ({"hs": 0.2, "tp": 2}, {"position": [1e5, -3e5, 1], "heading": 200, "pitch": -25, "roll": 80}),
        ({"hs": 12, "tp": 12, "choppiness": 1.5}, {"position": [0, 0, 20], "pitch": -30, "roll": 180}),
        ({"hs": 2, "tp": 6}, from_above(40) | {"position": [0, 0, 10]}),
    ],
)
def test_the_depth_agrees_with_the_height(keys, camera):
    sim = ss.Simulation(ocean(cascades=None, scene={"camera": camera}, **keys))
    picture, view = sim.render((320, 180)), place_camera(sim.scene.camera, None, sim.frame(), 320, 180)
    y, x = np.nonzero(picture.depth < 12 * keys["hs"] + 2)
    pixels = np.c_[np.ones_like(x), x, y]
    points = (
        view.position
        + pixels @ view.rays[ORIGIN:DIRECTION]
        + picture.depth[y, x, None] * (pixels @ view.rays[DIRECTION:])
    )
    assert len(points) > 15_000
    assert np.quantile(np.abs(points[:, 2] - sim["sea"].height(points)), 0.999) < 0.02 * keys["hs"]
    assert (picture.mask("sea") == np.isfinite(picture.depth)).all()


def test_crests_hide_what_lies_behind_them():
    sim = ss.Simulation(ocean(hs=3, tp=6, scene={"camera": {"position": [0, 0, 2.5], "heading": 90, "pitch": 0}}))
    depth, view = sim.render((160, 360)).depth, place_camera(sim.scene.camera, None, sim.frame(), 160, 360)
    y, x = np.nonzero(depth < 150)
    ways = np.c_[np.ones_like(x), x, y] @ view.rays[DIRECTION:] * depth[y, x, None]
    points = view.position + np.linspace(0.1, 0.98, 40)[:, None, None] * ways[::7]
    sunk = (sim["sea"].height(points) - points[..., 2]).max(axis=0)
    assert np.mean(sunk > 0.06) < 0.002


@pytest.mark.parametrize("wind", [8, 12, 20])
def test_the_foam_that_is_drawn_covers_what_monahan_found(wind):
    """Under an even sky, a pixel's radiance is linear in its foam, from clear water to the white of full cover."""
    sim, expected = ss.Simulation(ocean(wind, scene=OVERCAST, cascades=3)), 3.84e-6 * wind**3.41
    sim.advance(3)
    frame, renderer = sim.frame(), sim._renderer

    def mean(height, gains):
        sea = dataclasses.replace(frame.surfaces.sea, foam_gains=gains)
        shown = dataclasses.replace(frame, surfaces=dataclasses.replace(frame.surfaces, sea=sea))
        renderer.draw(shown, place_camera(ss.Camera(**from_above(height)), None, frame, 400, 400))
        return read(renderer._screen.radiance)[..., 0].mean()

    for height in (5 * wind**2, 100 * wind**2):
        clear, drawn, white = (mean(height, gains) for gains in ((0, 0), frame.surfaces.sea.foam_gains, (1e9, 1e9)))
        assert 0.65 < (drawn - clear) / (white - clear) / expected < 1.5
    assert sim.stats()["sea"]["whitecap_fraction"] == pytest.approx(expected, rel=0.25)


def test_foam_lingers_and_fades():
    sim, camera = ss.Simulation(ocean(14, scene=OVERCAST, choppiness=0)), from_above(800)
    first, kept = radiance(sim, (300, 300), camera)[..., 0], []
    caps = first > np.quantile(first, 0.99)
    for span in (1, 3, 16):
        sim.advance(span)
        now = radiance(sim, (300, 300), camera)[..., 0]
        kept.append((now[caps].mean() - now.mean()) / (first[caps].mean() - first.mean()))
    assert kept[0] > 0.75 > kept[1] > 0.35 > 0.15 > kept[2]


def test_the_picture_from_above_does_not_repeat():
    image = radiance(ss.Simulation(ocean(12, scene=OVERCAST, cascades=3)), (512, 512), from_above(2500))[..., 0]
    likeness = np.fft.irfft2(np.abs(np.fft.rfft2(image - image.mean())) ** 2)
    lags = np.hypot(*np.meshgrid(*[np.fft.fftfreq(512, 1 / 512)] * 2))
    assert likeness[lags > 15].max() < 0.2 * likeness[0, 0]


def test_a_loop_ends_as_it_began():
    sim = ss.Simulation(ocean(12, {"raft": {"type": "box", "floats": True}}, loop=4.5), quality="draft")
    camera, points = {"position": [0, -12, 5], "look_at": [0, 0, 0]}, scattered(500, 1000)
    heights, first = sim["sea"].height(points), sim.render((160, 90), camera).rgb.astype(int)
    sim.advance(1 / 30)
    change = np.abs(sim.render((160, 90), camera).rgb - first).mean()
    for _ in range(134):
        sim.advance(1 / 30)
    assert sim["sea"].height(points) == pytest.approx(heights, abs=1e-4)
    assert np.abs(sim.render((160, 90), camera).rgb - first).mean() < 0.02 * change


@pytest.mark.parametrize("wind", [0, 6, 45])
def test_every_pixel_is_finite_from_anywhere(wind):
    sim = ss.Simulation(ocean(wind, {"ball": {"type": "sphere", "floats": True, "position": [0, 3, 0]}}))
    level = float(sim["sea"].height([0, 0]))
    cameras = [{"position": [0, 0, level + z], "pitch": pitch} for z in (-3, 0, 0.01, 2, 2e4) for pitch in (-90, 0, 90)]
    for camera in [*cameras, {"position": [0, -9, 0], "pitch": 0, "orthographic": 30}]:
        for elevation in (-20, 0, 90):
            sim.update({"sun.elevation": elevation})
            pixels = radiance(sim, (33, 21), camera)
            assert np.isfinite(pixels).all(), camera
            assert pixels.min() > 0, camera


def test_a_rough_sea_is_no_mirror_and_reaches_the_horizon():
    camera, brightness = {"position": [0, 0, 30], "heading": 60, "pitch": 0, "fov": 4}, []
    for wind in (0, 8):
        sim = ss.Simulation(ocean(wind, scene={"air": {"visibility": 1e6}}))
        pixels = radiance(sim, (32, 32), camera)
        assert np.isfinite(sim.render((32, 32), camera).depth).all(axis=1).tolist() == [False] * 16 + [True] * 16
        brightness.append(pixels[18:22].mean() / pixels[10:14].mean())
    assert brightness[0] > 0.8 > 0.55 > brightness[1]


def test_a_still_sea_mirrors_an_object_and_glitters_toward_the_sun():
    objects = {"ball": {"type": "sphere", "radius": 1, "position": [0, 20, 2], "color": "#ff0000"}}
    scene = {"camera": {"position": [0, 0, 2], "pitch": 0}, "sun": {"azimuth": 180}}
    red, _, blue = radiance(ss.Simulation(ocean(0, objects, scene)), (65, 65))[32 + 21, 32]
    assert red > 5 * blue
    sim = ss.Simulation(ocean(7, scene=scene))
    away, toward = (
        radiance(sim, (64, 64), {"position": [0, 0, 9], "pitch": -25, "heading": h}).mean() for h in (0, 180)
    )
    assert toward > 10 * away
