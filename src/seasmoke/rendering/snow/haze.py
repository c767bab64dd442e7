"""A snowfall's haze over a user's image, whose depth map says how much of it lies before each pixel."""

import numpy as np

from seasmoke.device import Array, kernel, qd, read
from seasmoke.numerics.triangles import FAR
from seasmoke.rendering.camera import View
from seasmoke.rendering.compositing import Floats32
from seasmoke.rendering.daylight import Daylight
from seasmoke.rendering.screen import SKY, Screen, drawn_share, ray
from seasmoke.rendering.sky import haze, out_of_haze

_NEAR = 10.0  # m, within which the flakes that are drawn stand for all
_LEAST_SKY = 0.01  # of the picture; a smaller patch of infinite depths is a hole
_SMOOTHING = 0.05  # of the picture's height, over which the depths in a hole are averaged


def lay_haze(extinction: float, depth: Floats32, view: View, day: Daylight, sky: Array, screen: Screen) -> Floats32:
    """Returns its optical depth."""
    found = _mended(np.where(read(screen.shows) == SKY, depth, read(screen.depth)))
    _lay_haze(extinction, view.rays, day.table, sky, found, screen)
    return found


def _mended(depth: Floats32) -> Floats32:
    """Holes get the depth of what is around them, and the sky is `FAR`."""
    from scipy import ndimage

    patches = ndimage.label(np.isinf(depth))[0]
    sky = (patches > 0) & (np.bincount(patches.ravel())[patches] >= _LEAST_SKY * depth.size)
    holes, depth = ~np.isfinite(depth) & ~sky, np.fmin(depth, np.float32(FAR))
    if holes.all():
        return np.zeros_like(depth)
    if holes.any():
        nearest = ndimage.distance_transform_edt(holes, return_distances=False, return_indices=True)
        nearness = ndimage.uniform_filter(1 / (1.0 + depth[*nearest]), int(1 + _SMOOTHING * len(depth)), float)
        depth[holes] = np.clip(1 / np.maximum(nearness[holes], 1 / FAR) - 1, 0, FAR)
    return depth


@kernel
def _lay_haze(extinction: float, rays: Array, light: Array, sky: Array, depths: Array, screen: Screen) -> None:
    """`depths` go in as metres, and come out as optical ones."""
    for y, x in screen.radiance:
        _, direction, stretch = ray(rays, y, x)
        depths[y, x] = extinction * qd.max(qd.min(depths[y, x] * stretch, out_of_haze(direction)) - _NEAR, 0.0)
        airlight = (1 - qd.exp(-depths[y, x])) * haze(light, sky, direction)
        screen.radiance[y, x] = screen.radiance[y, x] + (1 - drawn_share(screen, y, x)) * airlight
