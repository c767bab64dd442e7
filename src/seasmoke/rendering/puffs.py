"""Particle smoke. Its mass is also laid on a coarse grid, which is lit and casts shadows like any volume but is not
drawn. Each billboard takes its light from that grid, and its optical depth from its own mass."""

import math

import numpy as np

from seasmoke.device import Array, Floats, Int3, Ints, Static, Vec2, Vec3, kernel, qd, row, zeros
from seasmoke.frame import Puffs, Volume
from seasmoke.numerics.bodies import column
from seasmoke.numerics.layout import TILE, Layout
from seasmoke.numerics.noise import random3
from seasmoke.numerics.particles import AGE, LIFETIME, MASS, PLACE, SERIAL, TALL, VELOCITY, WIDE, vector
from seasmoke.numerics.tiles import cell_at, octant
from seasmoke.rendering.camera import LENS, View
from seasmoke.rendering.daylight import AMBIENT, SUN, SUNSHINE, Daylight
from seasmoke.rendering.media import COLOR, LOW, SCALE, Atlas, Media, interpolate, optical_depth
from seasmoke.rendering.screen import Screen, defocus, footprint, project, project_earlier
from seasmoke.rendering.sprites import Pattern, Sprite, SpriteLayer, stamp, toward_camera

_CELLS = 60_000  # of the coarse grid, about
_SHARES = 2**30  # the integer for all of the mass
_FADING = 0.35  # the last share of its life, in which a particle fades from the picture
_WIDEST = 0.3  # of the picture's height


def stand_in(puffs: Puffs) -> Volume:
    """Its cells are a power of 2^⅓ wide and lie on a fixed lattice, so they seldom change from frame to frame."""
    size = np.maximum(np.ptp(puffs.extent, axis=0), 0.02 * np.ptp(puffs.bounds, axis=0).max() + 1e-4)
    cell = max(np.cbrt(size.prod() / min(_CELLS, 20 * puffs.alive + 2000)), size.max() / 256)
    cell = 2 ** (round(3 * math.log2(cell)) / 3)
    origin = 2 * cell * (np.floor(puffs.extent[0] / (2 * cell)) - 1)
    x, y, z = np.ceil(((puffs.extent[1] - origin) / cell + 2) / TILE).astype(int).tolist()
    layout = Layout((x, y, z))
    counts, density = zeros(layout.size, qd.i32), zeros(layout.size)
    strides, corner = (layout.stride_x, layout.stride_y), (origin - puffs.origin).tolist()
    _lay(puffs.count, puffs.mass + 1e-30, *corner, cell, *strides, puffs.particles, counts, density)
    tiles = np.ones(layout.tiles, bool)
    return Volume(
        puffs.name, layout, tiles, origin, cell, puffs.bounds, density, puffs.extinction, puffs.color, density
    )


def draw_puffs(
    puffs: Puffs, own: int, view: View, day: Daylight, noise: Array, media: Media, screen: Screen, layer: SpriteLayer
) -> None:
    """`own` is its stand-in's place in the media. The more particles there are, the smaller each is drawn."""
    _, wide, long = np.sort(np.ptp(puffs.bounds, axis=0))  # a long plume has few particles abreast
    size = float(np.clip(6.2 * math.cbrt(long / wide / puffs.alive), 0.06, 1.6))
    alone = (media.boxes[own : own + 2], media.sizes[own : own + 2])
    shift, camera = (puffs.origin - view.position).tolist(), (view.rays, view.projection)
    volumes = (media.boxes, media.sizes, *alone, media.atlas)
    _splat(
        puffs.count,
        size,
        *shift,
        *camera,
        day.exposure,
        day.table,
        noise,
        *volumes,
        puffs.particles,
        screen,
        layer.sums,
    )


@qd.func
def _shown(particles: Static, n: int) -> float:
    """A particle's mass, less as it nears its end."""
    left = 1 - particles[n, AGE] / particles[n, LIFETIME]
    return qd.max(particles[n, MASS], 0.0) * qd.math.smoothstep(0, _FADING, left)


@kernel
def _lay(
    count: int,
    mass: float,
    x: float,
    y: float,
    z: float,
    cell: float,
    stride_x: int,
    stride_y: int,
    particles: Array,
    counts: Ints,
    density: Floats,
) -> None:
    for n in range(count):
        if particles[n, MASS] > 0:
            place = (vector(particles, n, PLACE) - Vec3(x, y, z)) / cell - 0.5
            base, units = qd.floor(place, qd.i32), _shown(particles, n) / mass * _SHARES
            for corner in qd.static(range(8)):
                shares = qd.select(octant(corner), place - base, 1 - place + base)
                qd.atomic_add(
                    counts[cell_at(base + octant(corner), Int3(stride_x, stride_y, 1)).i],
                    int(units * shares.x * shares.y * shares.z + 0.5),
                )
    for i in density:
        density[i] = counts[i] / _SHARES * (mass / cell**3)


@kernel
def _splat(
    count: int,
    size: float,
    x: float,
    y: float,
    z: float,
    rays: Array,
    projection: Array,
    exposure: float,
    light: Array,
    noise: Array,
    boxes: Array,
    sizes: Array,
    own_box: Array,
    own_size: Array,
    atlas: Atlas,
    particles: Array,
    screen: Screen,
    sums: Array,
) -> None:
    for k in range(count):
        n = qd.select(
            2 * k < count, 2 * k, 2 * k - count + 1 - (count & 1)
        )  # so that threads share old and young alike
        point, mass = vector(particles, n, PLACE) + Vec3(x, y, z), _shown(particles, n)
        head = project(projection, point)
        if mass > 0 and head.z > 0:
            grain, age = random3(Int3(int(particles[n, SERIAL]), 0, 5), 0), particles[n, AGE]
            metres = size * (0.7 + 0.6 * grain.x) * qd.sqrt((2 * particles[n, WIDE] + particles[n, TALL]) / 3)
            per_pixel = footprint(rays, head.z)
            radius = qd.min(
                qd.sqrt((metres / per_pixel) ** 2 + defocus(projection, head.z) ** 2 + 2.5), _WIDEST * screen.height + 2
            )
            if (
                abs(head.xy - Vec2(screen.width, screen.height) / 2)
                < Vec2(screen.width, screen.height) / 2 + 2 * radius
            ).all():
                cell, extinction, _ = column(own_box, 0, SCALE)
                sent = interpolate(atlas.fine, own_size, 0, 0, (point - column(own_box, 0, LOW)) / cell)
                thin = column(own_box, 0, COLOR) * (row(light, AMBIENT + 4) + row(light, SUNSHINE) / (4 * math.pi))
                radiance = qd.select(sent.w > 0, sent.xyz / (sent.w + 1e-30), thin)
                back = toward_camera(rays, projection, point, head.z)
                own = optical_depth(
                    own_box, own_size, atlas.coarse, point, back.normalized(1e-20), back.norm(), 1.1, 0.5
                )
                others = 0.0
                if boxes.shape[0] > 2:
                    every = optical_depth(
                        boxes, sizes, atlas.coarse, point, back.normalized(1e-20), back.norm(), 1.1, 0.5
                    )
                    others = qd.max(every - own, 0.0)
                area = (
                    extinction
                    * mass
                    / per_pixel**2
                    * qd.select(projection[4, 0] > 0, back.norm() / head.z * qd.min(head.z / metres, 1.0) ** 3, 1.0)
                )
                drawn_out = vector(particles, n, VELOCITY).normalized(0.1) * 0.25 * metres
                drawn_out += vector(particles, n, VELOCITY) * projection[LENS, 2] / 2
                head, tail = project(projection, point + drawn_out), project_earlier(projection, point - drawn_out).xy
                angle, sunward = (
                    2 * math.pi * grain.y + (grain.z - 0.5) * 1.5 * qd.sqrt(age),
                    project(projection, point + metres * row(light, SUN)).xy,
                )
                sprite = Sprite(
                    head,
                    tail,
                    radius,
                    area,
                    2 * metres + 1e-6,
                    exposure * radiance,
                    qd.exp(-others),
                    0.02 * qd.exp(-own / 4) + qd.exp(-own),
                )
                relief = (
                    0.3 * (sunward - (head.xy + tail) / 2) / qd.max(radius, (sunward - (head.xy + tail) / 2).norm())
                )
                pattern = Pattern(
                    qd.min(0.5 * radius, 7.0) * Vec2(qd.cos(angle), qd.sin(angle)),
                    256 * grain.zy,
                    qd.min(0.15 * (radius - 2), 0.85),
                    relief,
                )
                stamp(screen, noise, sums, sprite, pattern)
