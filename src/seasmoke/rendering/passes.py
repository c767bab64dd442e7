"""The ground truth that a picture has only on request."""

import itertools
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import read
from seasmoke.frame import Frame, Puffs, Volume
from seasmoke.numerics.constants import THINNEST, ZERO_CELSIUS
from seasmoke.numerics.particles import MASS, PLACE, VELOCITY
from seasmoke.rendering.camera import DIRECTION, EARLIER, ORIGIN, View
from seasmoke.rendering.casting import all_volumes, box_of, sound
from seasmoke.rendering.compositing import Floats32

_BINS = 40  # down the picture, in which particles' motion is averaged


def without_effects(frame: Frame) -> Frame:
    """The sea stays, as the ground does."""
    weather = replace(frame.weather, visibility=frame.weather.dry_visibility or frame.weather.visibility)
    bare = [replace(cover, bare=True, open_depth=0.0) for cover in frame.surfaces.snow]
    return Frame(frame.time, weather, replace(frame.surfaces, snow=bare))


def inside_smoke(frame: Frame, view: View, depth: Floats32) -> dict[str, Floats32]:
    """`smoke_depth` and `temperature`, up to the surfaces at `depth`."""
    volumes, air = all_volumes(frame), frame.weather.air_kelvin - ZERO_CELSIUS
    whole = {
        name: np.full(depth.shape, value, np.float32) for name, value in (("smoke_depth", np.inf), ("temperature", air))
    }
    depth = depth[window := _window(volumes, view)]
    pixels = np.c_[np.ones(depth.size), np.mgrid[window][::-1].reshape(2, -1).T]
    origins, ways = view.position + pixels @ view.rays[ORIGIN:DIRECTION], pixels @ view.rays[DIRECTION:]
    stretch, gases = np.linalg.norm(ways, axis=1), {volume.name for volume in frame.volumes}
    found = [sound(volume, origins, ways / stretch[:, None], depth.ravel() * stretch) for volume in volumes]
    heat = np.max([0 * stretch, *(one.heat for one, volume in zip(found, volumes) if volume.name in gases)], axis=0)
    moment, weights = 0 * stretch, 0 * stretch
    for one in found:  # each counts for as much as is seen of it
        hidden = sum(np.where(other.middle < one.middle, other.depth, 0) for other in found)
        weight = -np.expm1(-one.depth) * np.exp(-hidden)
        moment, weights = moment + weight * one.middle, weights + weight
    passes = {
        "smoke_depth": np.where(weights > 1e-4, moment / (weights * stretch + 1e-300), np.inf),
        "temperature": frame.weather.air_kelvin / (1 - np.minimum(heat, THINNEST)) - ZERO_CELSIUS,
    }
    for name, values in passes.items():
        whole[name][window] = values.reshape(depth.shape)
    return whole


def _window(volumes: list[Volume], view: View) -> tuple[slice, slice]:
    """Rows and columns, at least one of each, outside which no ray meets a volume."""
    boxes = [volume.origin + volume.cell * (box + 0.5) for volume in volumes if (box := box_of(volume)) is not None]
    corners = [corner for box in boxes for corner in itertools.product(*box.T)]
    seen, size = _project(view, 0, np.reshape(corners, (-1, 3)) - view.position), np.array([view.width, view.height])
    low, high = (
        (seen[:, :2].min(axis=0), seen[:, :2].max(axis=0))
        if boxes and seen[:, 2].min() > 0
        else (0 * size, size * bool(boxes))
    )
    (left, top), (right, bottom) = np.clip([low, high + 1], 0, size - 1).astype(int)
    return slice(top, bottom + 1), slice(left, right + 1)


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
