"""Effects as a layer of their own, and that layer over a user's image."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Static, Vec3, kernel, qd, read, row
from seasmoke.numerics.triangles import FAR
from seasmoke.rendering.camera import View
from seasmoke.rendering.daylight import AIR, AMBIENT, HAZE, LUMINANCE, SUN, SUNSHINE, Daylight
from seasmoke.rendering.finishing import srgb, tone, untoned
from seasmoke.rendering.screen import PLAIN, SEA, SKY, Screen, drawn_share, ray
from seasmoke.scene.values import linear

Floats32 = NDArray[np.float32]
_GREY = 0.18  # the albedo that a photograph is taken to have on average
_HAZY = 100.0  # m; nearer things say nothing of the haze


@dataclass(frozen=True)
class Plate:
    """What the effects are laid over. The frame's bodies and ground only hide them."""

    rgb: NDArray[np.uint8] | None = None
    depth: Floats32 | None = None  # takes the place of the ground
    match: bool = False


def matched(day: Daylight, plate: Plate, snowfall: float) -> Daylight:
    """The exposure and tint at which grey looks like the photograph's mean, and its haze with a `snowfall`'s [1/m].

    The haze's colour is that of the pixels whose darkest channel is brightest. With depths, its extinction is what
    would lift black to the darkest of what is far off (the dark channel prior of He, Sun and Tang).
    """
    assert plate.rgb is not None
    table, step = day.table.copy(), math.ceil(math.sqrt(plate.rgb[..., 0].size / 40_000))
    light = untoned(linear(plate.rgb[::step, ::step].reshape(-1, 3) / 255))
    mean = np.exp(np.log(light + 0.01).mean(axis=0))
    tint = np.sqrt(mean / (LUMINANCE @ mean))
    table[[SUNSHINE, *range(AMBIENT, AMBIENT + 6)]] *= tint
    falling = table[SUNSHINE] * max(table[SUN, 2], 0) / math.pi + table[AMBIENT + 4]
    exposure = float(LUMINANCE @ mean / (_GREY * LUMINANCE @ falling))
    darkest = light.min(axis=1)
    airlight = np.median(light[darkest >= np.quantile(darkest, 0.9)], axis=0)
    table[HAZE] = airlight / exposure + 1e-9
    if plate.depth is not None:
        depth = plate.depth[::step, ::step].ravel()
        if (far := (depth > _HAZY) & np.isfinite(depth)).mean() > 0.02:
            clearness = np.clip(1 - darkest[far] / (airlight.min() + 1e-9), 0.02, 1)
            table[AIR, 1] = snowfall + np.quantile(-np.log(clearness) / depth[far], 0.1)
    return replace(day, table=table, exposure=exposure, flame_gain=day.flame_gain * day.exposure / exposure)


def lay_depth(depth: Floats32, view: View, screen: Screen) -> None:
    _lay_depth(view.rays, np.fmin(depth, np.float32(FAR)), screen)


@qd.func
def _point(rays: Static, depth: Static, y: int, x: int) -> Vec3:
    v, u = qd.math.clamp(y, 0, depth.shape[0] - 1), qd.math.clamp(x, 0, depth.shape[1] - 1)
    origin, direction, stretch = ray(rays, v, u)
    return origin + qd.min(depth[v, u], 1e6) * stretch * direction


@kernel
def _lay_depth(rays: Array, depth: Array, screen: Screen) -> None:
    for y, x in screen.depth:
        if depth[y, x] < qd.select(screen.shows[y, x] == SKY, FAR, screen.depth[y, x]):
            across, down = (
                _point(rays, depth, y, x + 2) - _point(rays, depth, y, x - 2),
                _point(rays, depth, y + 2, x) - _point(rays, depth, y - 2, x),
            )
            normal = (down.normalized(1e-20).cross(across.normalized(1e-20)) + Vec3(0, 0, 1e-6)).normalized()
            screen.depth[y, x], screen.shows[y, x], screen.normal[y, x] = depth[y, x], PLAIN, normal


@kernel
def keep_effects(screen: Screen) -> None:
    """Of the surfaces, leave only the light of the sea and the snow."""
    for y, x in screen.radiance:
        screen.radiance[y, x] = screen.radiance[y, x] * drawn_share(screen, y, x)


def layer_of(screen: Screen, exposure: float, clear: Floats32) -> Floats32:
    """Exposed linear light and alpha. `clear` is what the volumes and billboards let through."""
    cover = np.where(read(screen.shows) == SEA, np.float32(1), read(screen.snow)[..., 0])
    return np.dstack([read(screen.radiance) * np.float32(exposure), 1 - (1 - cover) * clear])


def composite(layer: Floats32, rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """In the display's linear light. A pixel to which the layer adds nothing keeps its bits."""
    levels = rgb.astype(np.int32)
    _composite(layer, linear(np.arange(256) / 255).astype(np.float32), levels)
    return levels.astype(np.uint8)


@qd.func
def shown(light: Vec3, alpha: float) -> Vec3:
    """A layer's light through the tone curve, still premultiplied. A flame covers as much as it is bright."""
    cover = qd.math.clamp(qd.max(alpha, 2 * light.max()), 1e-9, 1)
    return cover * tone(light / cover)


@kernel
def _composite(layer: Array, decoded: Array, levels: Array) -> None:
    for y, x in qd.ndrange(levels.shape[0], levels.shape[1]):
        light, alpha = Vec3(layer[y, x, 0], layer[y, x, 1], layer[y, x, 2]), layer[y, x, 3]
        if alpha > 0 or light.max() > 0:
            behind = (1 - alpha) * Vec3([decoded[levels[y, x, channel]] for channel in qd.static(range(3))])
            result = 255 * srgb(qd.min(behind + shown(light, alpha), 1.0)) + 0.5
            for channel in qd.static(range(3)):
                levels[y, x, channel] = int(result[channel])


def displayed(layer: Floats32) -> Floats32:
    """A layer as a display would show it: linear, premultiplied, and from 0 to 1."""
    flat = np.array(layer.reshape(-1, 4), np.float32)
    _display(flat)
    return flat.reshape(layer.shape)


@kernel
def _display(layer: Array) -> None:
    for n in range(layer.shape[0]):
        light = shown(row(layer, n), layer[n, 3])
        for channel in qd.static(range(3)):
            layer[n, channel] = light[channel]
