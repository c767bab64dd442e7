"""What the sea's passes are told: its place under the camera, its ripples, its colour and its wakes."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seasmoke.frame import Churn, Sea
from seasmoke.numerics.waves import FITS
from seasmoke.rendering.camera import View
from seasmoke.scene.values import Vector

# The rows of `Setting.water`.
CAMERA = 0  # its offset from the anchor, and its z
WAVES = 1  # the significant height [m], the variance of the slopes that no tile holds, and that of those that they do
COLOR = 2
FOAM = 3  # its two gains, and the direction of its streaks [rad]
PATTERN = 4  # the anchor, wrapped to keep its precision, and how far the patches of ripples have drifted [m]
CASCADES = 5  # then one for each: its lowest and highest wave number [rad/m], and its share in the foam;
# another: the variance of its slopes, and of the ripples' that are added to them;
# and a third: the logarithms of those wave numbers, and that to base 2 of how often its tile fits the ruler

_LONGEST_RIPPLE, _SHORTEST_RIPPLE = 4.0, 0.012  # m
_MOST_RIPPLING = 40.0  # times a cascade's own variance
_WRAP = 4096.0  # m


@dataclass(frozen=True)
class Setting:
    anchor: tuple[int, int]
    water: NDArray[np.float32]
    churns: NDArray[np.float32]  # see `_churn_rows`


def setting(sea: Sea, view: View, time: float) -> Setting:
    """Ripples are for the light alone. They make up what the spectrum's slopes lack of Cox and Munk's for this gust."""
    x, y = np.floor(view.position[:2]).astype(int).tolist()
    lacking = max(_cox_munk(sea.wind) - sea.slopes.sum(), 0.0003 * min(sea.wind, 10))
    lacking += _cox_munk(sea.wind * sea.gust) - _cox_munk(sea.wind)  # in a lull, the shortest waves die down too
    reach = np.log(2 * math.pi / np.array([min(_LONGEST_RIPPLE, 0.1 + 0.2 * sea.wind**2), _SHORTEST_RIPPLE]))
    bands = np.maximum(sea.bands, sea.bands[0, 1] / 7)
    shares = np.diff(np.clip(np.log(bands), *reach))[:, 0] / np.diff(reach)
    ripples = np.clip(lacking * shares, -0.6 * sea.slopes, _MOST_RIPPLING * sea.slopes)
    drift = 0 if sea.loops else 1.5 * time % _WRAP
    rows = [
        view.position - [x, y, 0],
        [sea.hs, max(lacking - ripples.sum(), 0) + 1e-4, sea.slopes.sum() + ripples.sum()],
        sea.color,
        [*sea.foam_gains, sea.downwind % math.pi],
        [math.remainder(x, _WRAP), math.remainder(y, _WRAP), drift],
        *np.c_[
            bands, sea.breaking, sea.slopes, ripples, 0 * ripples, np.log(bands), np.log2(sea.table[:, FITS])
        ].reshape(-1, 3),
    ]
    churns = [row for churn in sea.churns for row in _churn_rows(churn, view.position[:2])]
    return Setting((x, y), np.array(rows, np.float32), np.array([*churns, np.zeros(4)], np.float32))


def _cox_munk(wind: float) -> float:
    """The variance of the slopes."""
    return 0.003 * min(wind, 1) + 0.00512 * min(wind, 30)


def _churn_rows(churn: Churn, camera: Vector) -> list[Vector]:
    """Its bounds; its centre and axis; its half sides, rounding and cover; the length of its trail; and the trail."""
    centre, trail = churn.centre - camera, churn.trail - [*camera, 0, 0]
    trail = trail[max(int((trail[:, 3] > 0.004).argmax()) - 1, 0) :] if trail[:, 3].max() > 0.004 else trail[:0]
    discs = np.r_[trail[:, :3], [[*centre, math.hypot(*churn.half)]]] * [1, 1, 2]
    bounds = np.r_[(discs[:, :2] - discs[:, 2:]).min(axis=0), (discs[:, :2] + discs[:, 2:]).max(axis=0)]
    hull = np.r_[churn.half, churn.rounding, churn.cover]
    return [bounds, np.r_[centre, churn.axis], hull, np.array([len(trail), 0, 0, 0]), *trail]
