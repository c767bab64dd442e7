"""Sparks, as thin streaks that redden and fade."""

import math

from seasmoke.device import Array, Int3, Vec2, Vec3, kernel, qd
from seasmoke.numerics.noise import random3
from seasmoke.numerics.particles import GLOW, PLACE, VELOCITY, vector
from seasmoke.rendering.blackbody import flame_light
from seasmoke.rendering.camera import LENS, View
from seasmoke.rendering.media import SHINE, Atlas, Media, optical_depth
from seasmoke.rendering.screen import Screen, defocus, footprint, project, project_earlier
from seasmoke.rendering.sprites import Pattern, Sprite, SpriteLayer, stamp, toward_camera

_SIZE, _PERSISTENCE = 0.006, 1 / 70  # a radius, in the flame's widths; and how long the eye holds a spark [s]


def draw_sparks(media: Media, view: View, exposure: float, noise: Array, screen: Screen, layer: SpriteLayer) -> None:
    flames = [(n, one) for n, one in enumerate(media.volumes) if one.flame and one.flame.sparks is not None]
    if flames:
        layer.clear(screen)
        for n, volume in flames:
            assert volume.flame is not None
            place, volumes = (volume.origin - view.position).tolist(), (media.boxes, media.sizes, media.atlas)
            _splat(
                n,
                *place,
                exposure,
                view.rays,
                view.projection,
                noise,
                *volumes,
                volume.flame.sparks,
                screen,
                layer.sums,
            )
        layer.blend(exposure, screen)


@kernel
def _splat(
    own: int,
    x: float,
    y: float,
    z: float,
    exposure: float,
    rays: Array,
    projection: Array,
    noise: Array,
    boxes: Array,
    sizes: Array,
    atlas: Atlas,
    sparks: Array,
    screen: Screen,
    sums: Array,
) -> None:
    for n in range(sparks.shape[0]):
        point, glow = vector(sparks, n, PLACE) + Vec3(x, y, z), sparks[n, GLOW]
        head = project(projection, point)
        if glow > 0 and head.z > boxes[own, SHINE, 1] / 4:
            size = (
                _SIZE
                * qd.min(boxes[own, SHINE, 1], 3.0)
                * (0.4 + random3(Int3(n, 0, 6), 0).x ** 3)
                / footprint(rays, head.z)
            )
            radius = qd.min(qd.sqrt(size**2 + defocus(projection, head.z) ** 2 + 1.1), 0.03 * screen.height + 2)
            moved = qd.max(_PERSISTENCE, projection[LENS, 2]) * vector(sparks, n, VELOCITY)
            level, back = 0.4 + 0.25 * glow, toward_camera(rays, projection, point, head.z)
            light = 5 * exposure * boxes[own, SHINE, 0] * flame_light(atlas.glow, level, level)
            seen = qd.exp(-optical_depth(boxes, sizes, atlas.coarse, point, back.normalized(), back.norm(), 1.2, 0.5))
            area, tail = math.pi * size**2 * qd.min(3 * glow, 1.0) * seen, project_earlier(projection, point - moved).xy
            sprite = Sprite(head, tail, radius, area, 1e-3, light * qd.min(15 / (light.x + 1e-9), 1.0), 1.0, 1.0)
            stamp(screen, noise, sums, sprite, Pattern(Vec2(0.0), Vec2(0.0), 0.0, Vec2(0.0)))
