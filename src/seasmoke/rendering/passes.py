"""The ground truth that a picture has only on request."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import read
from seasmoke.frame import Frame, Puffs
from seasmoke.numerics.constants import ZERO_CELSIUS
from seasmoke.numerics.particles import MASS, PLACE, VELOCITY
from seasmoke.rendering.camera import DIRECTION, EARLIER, ORIGIN, View
from seasmoke.rendering.casting import all_volumes, sound

Floats32 = NDArray[np.float32]
_HOTTEST = 0.86  # see `Volume.heat`
_BINS = 40  # down the picture, in which particles' motion is averaged


def without_effects(frame: Frame) -> Frame:
    """The sea stays, as the ground does."""
    weather = replace(frame.weather, visibility=frame.weather.dry_visibility or frame.weather.visibility)
    bare = [replace(cover, bare=True, open_depth=0.0) for cover in frame.surfaces.snow]
    return Frame(frame.time, weather, replace(frame.surfaces, snow=bare))


def inside_smoke(frame: Frame, view: View, depth: Floats32) -> dict[str, Floats32]:
    """`smoke_depth` and `temperature`, up to the surfaces at `depth`."""
    pixels = np.c_[np.ones(depth.size), np.indices(depth.shape)[::-1].reshape(2, -1).T]
    origins, ways = view.position + pixels @ view.rays[ORIGIN:DIRECTION], pixels @ view.rays[DIRECTION:]
    stretch, gases = np.linalg.norm(ways, axis=1), {volume.name for volume in frame.volumes}
    volumes = all_volumes(frame)
    found = [sound(volume, origins, ways / stretch[:, None], depth.ravel() * stretch) for volume in volumes]
    heat = np.max([0 * stretch, *(one.heat for one, volume in zip(found, volumes) if volume.name in gases)], axis=0)
    moment, weights = 0 * stretch, 0 * stretch
    for one in found:  # each counts for as much as is seen of it
        hidden = sum(np.where(other.middle < one.middle, other.depth, 0) for other in found)
        weight = -np.expm1(-one.depth) * np.exp(-hidden)
        moment, weights = moment + weight * one.middle, weights + weight
    passes = {
        "smoke_depth": np.where(weights > 1e-4, moment / (weights * stretch + 1e-300), np.inf),
        "temperature": frame.weather.air_kelvin / (1 - np.minimum(heat, _HOTTEST)) - ZERO_CELSIUS,
    }
    return {name: values.reshape(depth.shape).astype(np.float32) for name, values in passes.items()}


def motion_of_puffs(puffs: Puffs, view: View) -> Floats32:
    """[pixels/s], as the mean by mass of the particles that are near each pixel."""
    from scipy.ndimage import gaussian_filter, zoom

    rows = read(puffs.particles)[: puffs.count]
    points = rows[:, PLACE : PLACE + 3] + (puffs.origin - view.position)
    now, before = (
        _project(view, 0, points),
        _project(view, EARLIER, points - view.shutter * rows[:, VELOCITY : VELOCITY + 3]),
    )
    mass = np.maximum(rows[:, MASS], 0) * (now[:, 2] > 0)
    bins = {
        "bins": (_BINS, max(round(_BINS * view.width / view.height), 1)),
        "range": ((0, view.height), (0, view.width)),
    }
    total, *sums = (
        gaussian_filter(np.histogram2d(now[:, 1], now[:, 0], weights=mass * values, **bins)[0], 1.5)  # type: ignore[call-overload]
        for values in (1, *((now - before)[:, :2] / view.shutter).T)
    )
    scale = np.divide((view.height, view.width), total.shape)
    return np.dstack([zoom(one / (total + 1e-300), scale, order=1) for one in sums]).astype(np.float32)


def _project(view: View, first: int, points: NDArray[np.float64]) -> NDArray[np.float64]:
    """As `screen.project` does."""
    found: NDArray[np.float64] = (points - view.projection[first + 3]) @ view.projection[first : first + 3].T
    found[:, :2] /= np.maximum(found[:, 2:], 1e-9) if view.projection[4, 0] else 1
    return found
