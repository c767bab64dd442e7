"""Falling flakes as billboards, which streak with their speed and blur near the lens.

The flakes that are followed fill only the snow's area. So that it snows wherever the camera is, three nested boxes of
more flakes wrap around it; they are a function of time, and are hidden where something shelters them. A box with fewer
flakes than the real air has draws them somewhat larger, and the rest of the snowfall is haze.
"""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Int3, Vec2, Vec3, Vec4, kernel, qd, row
from seasmoke.frame import Snowfall
from seasmoke.numerics.bodies import trace
from seasmoke.numerics.flakes import FLUTTER_PERIOD, diameter, fall_speed, flutter, snowfall_extinction, typical_area
from seasmoke.numerics.noise import random3
from seasmoke.numerics.triangles import FAR
from seasmoke.rendering.camera import DIRECTION, LENS, ORIGIN, View
from seasmoke.rendering.daylight import AIR, AMBIENT, SUNSHINE, Daylight
from seasmoke.rendering.draughts import air_at
from seasmoke.rendering.firelight import lamplight
from seasmoke.rendering.media import Atlas, Media, optical_depth
from seasmoke.rendering.screen import Screen, defocus, footprint, project, project_earlier
from seasmoke.rendering.sprites import Pattern, Sprite, SpriteLayer, stamp, toward_camera

_SIDES = np.array([4.0, 12.0, 36.0])  # m, of the boxes around the camera
_LARGEST = np.array([2.0, 1.0, 1.7, 3.2])  # times their size that flakes are drawn: those followed, and each box's
_MOST_IN_BOX = 150_000
_DRAWN = 0.4  # of the real flakes, at most, in each box; the boxes overlap
_SOLIDITY = 0.6  # the share of its disc that a flake hides
_SHUTTER, _APERTURE, _NEAREST = 1 / 250, 0.0015, 0.12  # s and m, which flakes have at least; and m
_STIRRED = 0.3  # s
_WIDEST = 40.0  # pixels
_WIND, _FIRST_BOX = 0, 1  # rows of `setting`; each box has three


def draw_flakes(
    fall: Snowfall,
    time: float,
    view: View,
    day: Daylight,
    noise: Array,
    lamps: Array,
    solids: tuple[Array, Array],
    media: Media,
    screen: Screen,
    layer: SpriteLayer,
) -> None:
    assert fall.flakes is not None
    count = fall.flakes.shape[0]
    each = min(count // 2, _MOST_IN_BOX)
    clock, camera = (fall.rate, time % FLUTTER_PERIOD, time % 1024), (view.rays, view.projection)
    lights, volumes = (day.exposure, day.table, noise, lamps), (media.boxes, media.sizes, media.atlas)
    setting = _setting(fall, view, [count, *[each] * len(_SIDES)])
    _splat(each, *clock, setting, *camera, *lights, *solids, *volumes, fall.flakes, screen, layer.sums)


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
    noise: Array,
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
                draught, melts, _ = air_at(boxes, sizes, atlas.air, point)
                velocity += draught
                if box > 0:  # it has no past, so it is taken to have been in this air for a while
                    point, fade = point + _STIRRED * draught, fade * qd.exp(-_STIRRED * melts)
                    head = project(projection, point)
                width = diameter(flake.w)
                if box > 0:
                    width = diameter(fall_speed(rate, grain.x))
                per_pixel, back = footprint(rays, head.z), toward_camera(rays, projection, point, head.z)
                lux = 0.55 * row(light, SUNSHINE)
                for lamp in range(lamps.shape[0] - 1):
                    lux += lamplight(lamps, lamp, point)[0] / 2
                radiance = 1.1 * row(light, AMBIENT + 4) + 0.1 * row(light, AMBIENT + 5) + lux / math.pi
                seen = qd.exp(
                    -optical_depth(boxes, sizes, atlas.coarse, point, back.normalized(), back.norm(), 1.2, 0.5)
                )
                size, blur = (
                    look.y * width / (2 * per_pixel),
                    qd.max(projection[4, 0] * _APERTURE / per_pixel, abs(defocus(projection, head.z))),
                )
                radius = qd.min(qd.sqrt(1.5 * (size**2 + blur**2) + 1.2), _WIDEST)
                fade *= qd.exp(-light[AIR, 1] * head.z) * qd.math.clamp(head.z / _NEAREST - 1, 0, 1)
                tail, angle = (
                    project_earlier(projection, point - qd.max(_SHUTTER, projection[LENS, 2]) * velocity).xy,
                    2 * math.pi * (grain.x + beat / 2),
                )
                sprite = Sprite(
                    head, tail, radius, fade * _SOLIDITY * math.pi * size**2, 1e-3, exposure * radiance, seen, 1.0
                )
                pattern = Pattern(
                    5 * Vec2(qd.cos(angle), qd.sin(angle)), 256 * grain.zx, 1.6 * (size / radius) ** 2 - 0.5, Vec2(0.0)
                )
                stamp(screen, noise, sums, sprite, pattern)
