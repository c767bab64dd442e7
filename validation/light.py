"""A plain, slow path tracer, and clouds to hold the renderer against it."""

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

import seasmoke as ss
from seasmoke import device
from seasmoke.frame import Frame, Volume, Weather
from seasmoke.numerics.layout import Layout
from seasmoke.numerics.rotations import compass
from seasmoke.rendering import lighting
from seasmoke.rendering.camera import place_camera
from seasmoke.rendering.daylight import AMBIENT, LUMINANCE, SUNSHINE, daylight
from seasmoke.rendering.renderer import Renderer
from seasmoke.scene.quality import QUALITIES

SIDE = 48  # cells, in a cube of 1 m about the origin
CAMERA = ss.Camera(position=(0, -3, 0), look_at=(0, 0, 0), orthographic=1)
SUNS = {"front": compass(200, 25), "side": compass(270, 25), "behind": compass(15, 20)}
COLORS, DEPTHS = {"soot": 0.04, "grey": 0.25, "white": 0.85}, (0.5, 2, 8, 30)


def cloud(depth, seed=0):
    """The extinction [1/m] of a lumpy ball, with this optical depth through its middle."""
    lumps = gaussian_filter(np.random.default_rng(seed).normal(size=(SIDE,) * 3), 2.5, mode="wrap")
    radius = np.linalg.norm((np.indices(lumps.shape) + 0.5) / SIDE - 0.5, axis=0)
    shape = np.clip((0.33 + 0.04 * lumps / lumps.std() - radius) / 0.05, 0, 1) * (radius < 0.47)
    return shape * depth / shape[SIDE // 2, :, SIDE // 2].mean()


def frame_of(extinction, color, sun):
    device.start()
    layout = Layout((SIDE // 4, SIDE // 4, SIDE // 16))
    flat, low = np.zeros(layout.size), np.full(3, -0.5)
    layout.view(flat)[:SIDE, :SIDE, :SIDE] = extinction
    fields = (device.upload(flat), 1.0, np.full(3, color), device.upload(0 * flat))
    volume = Volume("cloud", layout, np.ones(layout.tiles, bool), low, 1 / SIDE, np.array([low, -low]), *fields)
    return Frame(weather=Weather(tuple(sun)), volumes=[volume])


def rendered(frame):
    """The mean luminance that the cloud adds to the picture [cd/m²]."""
    renderer = Renderer(QUALITIES["standard"])
    renderer.draw(frame, place_camera(CAMERA, None, frame, 64, 64))
    return device.read(renderer._screen.veil)[..., :3].mean(axis=(0, 1)) @ LUMINANCE


def traced(extinction, frame, paths=20_000):
    """The same, by following paths from the camera. It takes the renderer's lights, albedo and phase function."""
    rng, sun, day = np.random.default_rng(0), np.array(frame.weather.sun), daylight(frame, _view(frame))
    color = frame.volumes[0].color[0]
    albedo = 1 - np.exp(color * (-5.09406 + color * (2.61188 - 4.31805 * color)))  # Chiang et al. 2016

    def collide(places, ways):
        """Woodcock's tracking: move each path to its next collision, and say which got out instead."""
        flying, escaped = np.arange(len(places)), np.zeros(len(places), bool)
        while len(flying):
            places[flying] += ways[flying] * rng.exponential(1 / extinction.max(), (len(flying), 1))
            escaped[flying] = np.abs(places[flying]).max(axis=1) > 0.5
            here = map_coordinates(extinction, (places[flying].T + 0.5) * SIDE - 0.5, order=1)
            flying = flying[~escaped[flying] & (rng.random(len(flying)) * extinction.max() >= here)]
        return escaped

    places, ways = rng.uniform(-0.5, 0.5, (paths, 3)), np.tile([0.0, 1, 0], (paths, 1))
    places[:, 1], total, weight = -0.5, 0.0, 1.0
    inside = ~collide(places, ways)
    while inside.any() and weight > 1e-3:
        places, ways, weight = places[inside], ways[inside], weight * albedo
        lit = collide(places.copy(), np.tile(sun, (len(places), 1)))
        total += weight * (day.table[SUNSHINE] @ LUMINANCE) * _phase(ways[lit] @ sun).sum()
        ways = _scattered(ways, rng)
        inside = ~collide(places, ways)
        total += weight * _sky(day, sun, ways[~inside]).sum()
    return total / paths


def _view(frame):
    return place_camera(CAMERA, None, frame, 8, 8)


def _phase(cosines):
    lobes = [(1 - g * g) / (1 + g * g - 2 * g * cosines) ** 1.5 for g in (lighting.FORWARD, lighting.BACKWARD)]
    return (lighting.FORWARD_SHARE * lobes[0] + (1 - lighting.FORWARD_SHARE) * lobes[1]) / (4 * np.pi)


def _scattered(ways, rng):
    g = np.where(rng.random(len(ways)) < lighting.FORWARD_SHARE, lighting.FORWARD, lighting.BACKWARD)
    cosines = (1 + g * g - ((1 - g * g) / (1 - g + 2 * g * rng.random(len(ways)))) ** 2) / (2 * g)
    aside = np.cross(ways, rng.normal(size=ways.shape))
    aside *= (np.sqrt(np.maximum(1 - cosines**2, 0)) / np.linalg.norm(aside, axis=1))[:, None]
    return cosines[:, None] * ways + aside


def _sky(day, sun, ways):
    """The clear sky above, and an even ground below."""
    bearing = ways[:, :2] @ sun[:2] / (np.linalg.norm(ways[:, :2], axis=1) * np.linalg.norm(sun[:2]))
    place = np.sqrt(np.clip([ways[:, 2], (1 - bearing) / 2], 0, 1)) * (np.array(day.sky.shape[:2])[:, None] - 1)
    above = map_coordinates(day.sky @ LUMINANCE, place, order=1)
    return np.where(ways[:, 2] > 0, above, day.table[AMBIENT + 5] @ LUMINANCE)


def tables(plots, data):
    rows = [["Smoke", "Sun", *(f"τ = {depth}" for depth in DEPTHS)]]
    for axes, (name, color) in zip(plots.subplots(1, 3, sharey=True), COLORS.items()):
        for side, sun in SUNS.items():
            frames = [(extinction := cloud(depth, seed=2), frame_of(extinction, color, sun)) for depth in DEPTHS]
            ratios = [rendered(frame) / traced(extinction, frame) for extinction, frame in frames]
            rows.append([name, side, *map("{:.2f}".format, ratios)])
            axes.semilogx(DEPTHS, ratios, "o-", label=side)
        axes.axhline(1, color="k", linewidth=0.8)
        axes.set(title=name, xlabel="optical depth", ylim=(0.5, 1.5))
    plots.axes[0].set_ylabel("rendered over traced")
    plots.axes[0].legend(title="sun")
    return [rows]
