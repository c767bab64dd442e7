"""Falling flakes as billboards, which streak with their speed and blur near the lens.

The flakes that are followed fill only the snow's area. So that it snows wherever the camera is, three nested boxes of
more flakes wrap around it; they are a function of time, and are hidden where something shelters them. A box with fewer
flakes than the real air has draws them somewhat larger, and the rest of the snowfall is haze.
"""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Int3, Static, Vec2, Vec3, Vec4, kernel, qd, read, row, zeros
from seasmoke.frame import Snowfall
from seasmoke.numerics.bodies import trace
from seasmoke.numerics.flakes import FLUTTER_PERIOD, diameter, fall_speed, flutter, snowfall_extinction, typical_area
from seasmoke.numerics.noise import random3
from seasmoke.numerics.triangles import FAR
from seasmoke.rendering.camera import DIRECTION, ORIGIN, View
from seasmoke.rendering.daylight import AIR, AMBIENT, SUNSHINE, Daylight
from seasmoke.rendering.firelight import INTENSITY, lamplight
from seasmoke.rendering.media import Atlas, Media, optical_depth
from seasmoke.rendering.screen import Screen, footprint, project

_SIDES = np.array([4.0, 12.0, 36.0])  # m, of the boxes around the camera
_LARGEST = np.array([2.0, 1.0, 1.7, 3.2])  # times their size that flakes are drawn: those followed, and each box's
_MOST_IN_BOX = 150_000
_DRAWN = 0.4  # of the real flakes, at most, in each box; the boxes overlap
_SOLIDITY = 0.6  # the share of its disc that a flake hides
_SHUTTER, _APERTURE, _NEAREST = 1 / 250, 0.0015, 0.12  # s, m and m
_WIDEST, _LONGEST = 40.0, 80.0  # pixels
_UNIT = 4096  # the integer for an optical depth of 1
_WIND, _FIRST_BOX = 0, 1  # rows of `setting`; each box has three


class FlakePass:
    """Keeps its buffers."""

    def __init__(self) -> None:
        self._sums = zeros((1, 1), Int3)

    def draw(
        self,
        fall: Snowfall,
        time: float,
        view: View,
        day: Daylight,
        lamps: Array,
        solids: tuple[Array, Array],
        media: Media,
        screen: Screen,
    ) -> NDArray[np.float32]:
        """Returns the flakes' optical depth at each pixel."""
        assert fall.flakes is not None
        if self._sums.shape != (view.height, view.width):
            self._sums = zeros((view.height, view.width), Int3)
        count = fall.flakes.shape[0]
        each = min(count // 2, _MOST_IN_BOX)
        lights = (day.exposure, day.table, lamps)
        clock = (fall.rate, time % FLUTTER_PERIOD, time % 1024)
        volumes = (media.boxes, media.sizes, media.atlas)
        setting = _setting(fall, view, [count, *[each] * len(_SIDES)])
        _splat(
            each,
            *clock,
            setting,
            view.rays,
            view.projection,
            *lights,
            *solids,
            *volumes,
            fall.flakes,
            screen,
            self._sums,
        )
        _blend(*lights, self._sums, screen)
        return (read(self._sums)[..., 0] / np.float32(_UNIT)).astype(np.float32)


def _setting(fall: Snowfall, view: View, counts: list[int]) -> NDArray[np.float32]:
    """The wind. Then for each box: its low corner from the camera; how far its flakes have moved; and its side, how
    large they are drawn, and the share that is."""
    middle = np.array([1, (view.width - 1) / 2, (view.height - 1) / 2])
    sides = _SIDES * max(1, np.linalg.norm(view.rays[ORIGIN + 2]) * view.height / _SIDES[1])
    ahead, eye = middle @ view.rays[DIRECTION:], middle @ view.rays[ORIGIN:DIRECTION]
    corners = [
        fall.corner - view.position,
        *(eye + side * (0.45 * ahead / np.linalg.norm(ahead) - 0.5) for side in sides),
    ]
    volumes = np.r_[np.ptp(fall.box, axis=0).prod(), sides**3]
    wanted = _DRAWN * snowfall_extinction(fall.rate) * volumes / (typical_area(fall.rate) * np.maximum(counts, 1))
    looks = np.c_[np.r_[1, sides], np.clip(np.sqrt(wanted), 1, _LARGEST), np.minimum(wanted, 1)]
    rows = [[corner, (fall.blown - view.position - corner) % look[0], look] for corner, look in zip(corners, looks)]
    return np.array([fall.wind, *np.concatenate(rows)], np.float32)


@qd.func
def _stamp(
    screen: Screen, sums: Static, head: Vec3, tail: Vec2, size: float, blur: float, grain: Vec3, amounts: Vec3
) -> None:
    """A flake whose radius is `size` pixels. Its optical depth adds up to its area, however it is smeared."""
    radius, length = qd.min(qd.sqrt(size**2 + blur**2 + 0.75), _WIDEST), qd.min((tail - head.xy).norm(), _LONGEST)
    along, ragged = (tail - head.xy + Vec2(1e-6, 0)).normalized(), (size / radius) ** 2
    strength = _SOLIDITY * math.pi * size**2 / (math.pi / 2 * radius**2 + 4 / 3 * radius * length)
    end, last = head.xy + length * along, Vec2(screen.width, screen.height) - 1
    low = qd.ceil(qd.math.clamp(qd.min(head.xy, end) - radius, 0, last + 1), qd.i32)
    high = qd.floor(qd.math.clamp(qd.max(head.xy, end) + radius, -1, last), qd.i32)
    for y in range(low.y, high.y + 1):
        for x in range(low.x, high.x + 1):
            away = Vec2(x, y) - head.xy
            away = (away - qd.math.clamp(away.dot(along), 0, length) * along) / radius
            share = 1 - away.norm_sqr()
            if share > 0 and head.z < screen.depth[y, x]:
                if ragged > 0.5:  # a clump of crystals
                    lumps = qd.sin(4.5 * away.x + 6 * grain.x + 3 * away.y * grain.z) * qd.sin(
                        4.5 * away.y + 6 * grain.y
                    )
                    share *= 1 + 2 * (ragged - 0.5) * lumps
                for channel in qd.static(range(3)):
                    if amounts[channel] > 0:
                        qd.atomic_add(sums[y, x][channel], int(_UNIT * strength * share * amounts[channel] + 0.5))


@kernel
def _splat(
    each: int,
    rate: float,
    beat: float,
    time: float,
    setting: Array,
    rays: Array,
    projection: Array,
    exposure: float,
    light: Array,
    lamps: Array,
    bodies: Array,
    meshes: Array,
    boxes: Array,
    sizes: Array,
    atlas: Atlas,
    flakes: Array,
    screen: Screen,
    sums: Array,
) -> None:
    """`sums` get the optical depth, the part of it that smoke in front hides, and its exposed light from flames."""
    for y, x in sums:
        sums[y, x] = Int3(0)
    for n in range(flakes.shape[0] + 3 * each):
        box, k = 0, n
        if n >= flakes.shape[0]:
            box, k = 1 + qd.raw_mod(n - flakes.shape[0], 3), qd.raw_div(n - flakes.shape[0], 3)
        corner, moved, look = (
            row(setting, _FIRST_BOX + 3 * box),
            row(setting, _FIRST_BOX + 3 * box + 1),
            row(setting, _FIRST_BOX + 3 * box + 2),
        )
        grain, sway, fade = random3(Int3(k, box, 2), 0), flutter(k, beat), 1.0
        flake = flakes[qd.select(box == 0, n, 0)]
        if box > 0:  # its speed is fixed, so that it does not jump when the snowfall changes
            speed = qd.round(fall_speed(2.0, grain.x) * 1024 / look.x) * look.x / 1024
            start = random3(Int3(k, box, 3), 0) + random3(Int3(k, box, 4), 0) / 1024
            within = qd.math.fract(start + (moved + Vec3(sway.zw, -speed * time)) / look.x)
            flake, fade = Vec4(look.x * within, speed), qd.min(12 * qd.min(within, 1 - within).min(), 1.0)
        point = corner + flake.xyz
        head = project(projection, point)
        if (
            grain.y < look.z
            and head.z > _NEAREST
            and (abs(head.xy / Vec2(screen.width, screen.height) - 0.5) < 0.56).all()
        ):
            velocity = row(setting, _WIND) + Vec3(sway.xy, -flake.w)
            if box == 0 or trace(bodies, meshes, point, -velocity.normalized(1e-9), FAR)[1] == 0:
                width = diameter(flake.w)
                if box > 0:
                    width = diameter(fall_speed(rate, grain.x))
                per_pixel, lux = footprint(rays, head.z), 0.0
                for lamp in range(lamps.shape[0] - 1):
                    lux += lamplight(lamps, lamp, point)[0].sum()
                back = -qd.select(projection[4, 0] > 0, point, head.z * row(rays, DIRECTION))
                seen = qd.exp(
                    -optical_depth(boxes, sizes, atlas.coarse, point, back.normalized(), back.norm(), 1.2, 0.5)
                )
                fade *= qd.exp(-light[AIR, 1] * head.z) * qd.min(head.z / _NEAREST - 1, 1.0)
                amounts = fade * Vec3(1, 1 - seen, seen * qd.min(exposure * lux / (2 * math.pi), 100.0))
                tail, blur = (
                    project(projection, point - _SHUTTER * velocity).xy,
                    projection[4, 0] * _APERTURE / per_pixel,
                )
                _stamp(screen, sums, head, tail, look.y * width / (2 * per_pixel), blur, grain, amounts)


@kernel
def _blend(exposure: float, light: Array, lamps: Array, sums: Array, screen: Screen) -> None:
    for y, x in sums:
        if sums[y, x].x > 0:
            amounts, glow = sums[y, x] / _UNIT, Vec3([lamps[0, INTENSITY, channel] for channel in qd.static(range(3))])
            daylight = (
                1.1 * row(light, AMBIENT + 4) + 0.1 * row(light, AMBIENT + 5) + 0.55 * row(light, SUNSHINE) / math.pi
            )
            flames = glow / (glow.sum() + 1e-20) * amounts.z / (exposure * qd.max(amounts.x - amounts.y, 1e-6))
            cover = 1 - qd.exp(-qd.max(amounts.x - amounts.y, 0.0))
            screen.radiance[y, x] = qd.math.mix(screen.radiance[y, x], daylight + flames, cover)
