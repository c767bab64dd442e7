"""The radiance of the sea: what it mirrors, what comes up out of it, and its foam."""

import math

from seasmoke.device import Array, Int2, Static, Vec2, Vec3, kernel, qd, row
from seasmoke.numerics.bodies import COLOR as PAINT
from seasmoke.numerics.bodies import column, trace
from seasmoke.numerics.noise import random_in_cell
from seasmoke.numerics.triangles import FAR
from seasmoke.rendering.daylight import AIR, AMBIENT, SUN, SUNSHINE
from seasmoke.rendering.firelight import RADIUS, lamplight
from seasmoke.rendering.march import through_volumes
from seasmoke.rendering.media import Atlas
from seasmoke.rendering.screen import SEA, Screen, dither, footprint, pixel, ray
from seasmoke.rendering.sea.lace import churned, whiteness
from seasmoke.rendering.sea.maps import Maps, mirrored_sky
from seasmoke.rendering.sea.setting import CAMERA, COLOR, FOAM, PATTERN, WAVES
from seasmoke.rendering.sea.slopes import longest_side, waves_in
from seasmoke.rendering.sky import ambient, through_haze

_INDEX = 1.34  # of refraction
_FOAM_ALBEDO = 0.7
_DAZZLING = 3.0  # 1/sr; brighter glitter is dimmed as the sun's disc is, or its bloom would hide the waves
_PACE = 2.0  # cells in a step through the volumes that are mirrored
_SPARKLE = 0.9  # the most of the roughness that becomes sparks
_CLARITY = 1.2  # m that the clearest colour travels before it fades by a factor of e
_THROUGH = (2.6, 2.75, 1.5)  # the light that comes through a crest, over what comes up out of level water
_BUBBLES = (0.16, 0.18, 0.13)  # what the bubbles under thick foam add to the water's colour, over its square root


@qd.func
def _fresnel(cosine: float) -> float:
    inside = qd.sqrt(_INDEX**2 - 1 + cosine**2)
    across, along = (inside - cosine) / (inside + cosine), (inside - _INDEX**2 * cosine) / (inside + _INDEX**2 * cosine)
    return (across**2 + along**2) / 2


@qd.func
def _rough_mirror(maps: Maps, slope: Vec2, roughness: float, least: float, direction: Vec3) -> Static:
    """The sky's light and the reflectance, over three of the unseen facets, each as large as it looks from here.

    None is seen more nearly edge-on than the cosine `least`, as those that are fill next to nothing of a pixel.
    """
    light, reflectance, weights = Vec3(0.0), 0.0, 1e-9
    tilt = direction.xy.normalized(1e-9) * qd.sqrt(0.75 * roughness)
    for facet in range(-1, 2):
        normal = Vec3(-slope - facet * tilt, 1).normalized()
        facing = qd.max(-normal.dot(direction), least)
        mirrored = facing * _fresnel(facing)
        blurred = qd.select(roughness > 0.0008 * (2 + facet) ** 2, 1, 0)
        light += mirrored * mirrored_sky(maps, direction + 2 * facing * normal, blurred)
        reflectance, weights = reflectance + mirrored, weights + facing
    return light / weights, reflectance / weights


@qd.func
def _glitter(slope: Vec2, roughness: float, direction: Vec3, toward: Vec3) -> float:
    """The radiance for each lux from a light, off facets whose slopes are normally distributed (Cox and Munk)."""
    half = (toward - direction).normalized(1e-9)
    upright = qd.max(half.z, 0.05)
    chance = qd.exp(-qd.min((half.xy / upright + slope).norm_sqr() / roughness, 60.0)) / (math.pi * roughness)
    seen = qd.sqrt(qd.max(slope.dot(direction.xy) - direction.z, 0.0) ** 2 + roughness / (4 * math.pi) + 1e-4)
    radiance = _fresnel(qd.max(-half.dot(direction), 0.0)) * chance / (4 * upright**4 * seen)
    return radiance / (1 + radiance / _DAZZLING)


@qd.func
def _glints(place: Vec2, short: float, long: float, roughness: float) -> Static:
    """Part of the roughness as one random slope, which breaks glitter into sparks; and the rest.

    The more facets a pixel holds, the smaller that part is.
    """
    chance = random_in_cell(Vec3(place, 0), 1.2 * short)
    share = _SPARKLE / (1 + qd.sqrt(qd.sqrt(short * long)))
    spread = qd.sqrt(-share * roughness * qd.log(chance.x))
    return spread * Vec2(qd.cos(2 * math.pi * chance.y), qd.sin(2 * math.pi * chance.y)), (1 - share) * roughness


@qd.func
def _objects(
    light: Static,
    bodies: Static,
    meshes: Static,
    point: Vec3,
    direction: Vec3,
    slope: Vec2,
    roughness: float,
    color: Vec3,
    taps: int,
) -> Static:
    """The light of the objects that are mirrored, and their share of the mirror; the same for one under water; and how
    far the mirror sees. An object's own glow is left to the glitter."""
    seen, share, sunk, clear, free = Vec3(0.0), 0.0, Vec3(0.0), Vec3(0.0), FAR / 2
    for tap in range(taps + 1):
        tilt = direction.xy.normalized(1e-9) * qd.sqrt(6 * roughness) * ((tap + 0.5) / taps - 0.5)
        way, far = qd.math.reflect(direction, Vec3(-slope - tilt, 1).normalized()), FAR
        way.z = abs(way.z)
        if tap == taps:
            way, far = qd.math.refract(direction, Vec3(-slope, 1).normalized(), 1 / _INDEX), 5 * _CLARITY
        distance, hit, normal = trace(bodies, meshes, point, way.normalized(1e-9), far)
        if hit > 0:
            normal = qd.select(normal.dot(way) > 0, -normal, normal)
            sunshine = row(light, SUNSHINE) * qd.max(normal.dot(row(light, SUN)), 0.0) / math.pi
            radiance = column(bodies, hit, PAINT) * (sunshine + ambient(light, normal))
            if tap < taps:
                weight = 1 / (taps * (1 + 0.01 * roughness * distance**2))
                seen, share = seen + weight * radiance, share + weight
                free = qd.select(tap == taps >> 1, distance, free)
            else:
                sunk, clear = (
                    radiance / 2,
                    qd.exp(-distance / _CLARITY * qd.sqrt((color.max() + 1e-4) / (color + 1e-4))),
                )
    return seen, share, sunk, clear, free


@kernel
def shade_sea(
    east: int,
    north: int,
    taps: int,
    rays: Array,
    light: Array,
    sky: Array,
    noise: Array,
    lamps: Array,
    bodies: Array,
    meshes: Array,
    boxes: Array,
    sizes: Array,
    atlas: Atlas,
    water: Array,
    churns: Array,
    table: Array,
    maps: Maps,
    screen: Screen,
) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        if screen.shows[y, x] == SEA:
            origin, direction, stretch = ray(rays, y, x)
            distance, openness, label = screen.depth[y, x] * stretch, screen.openness[y, x], screen.water[y, x].xy
            point, short = origin + distance * direction, qd.max(footprint(rays, screen.depth[y, x]), 1e-5)
            ahead = direction.xy.normalized(1e-9)
            long = longest_side(screen, y, x, ahead * short / qd.max(-direction.z, 0.002))
            slope, squeeze, cover, roughness = waves_in(
                water, table, maps, noise, Int2(east, north), label, long, short, taps
            )
            # Ripples hide their own far sides, which a slope without height does not.
            rippled = qd.max(water[WAVES, 2] + water[WAVES, 1] - roughness - 0.012, 0.0) / 2
            facing = short / qd.max(long.norm(), short)
            slope += ahead * rippled * (1 - facing) / (facing + qd.sqrt(rippled) + 1e-6)
            normal, sun, color = Vec3(-slope, 1).normalized(), row(light, SUN), row(water, COLOR)
            sunshine, skylight = row(light, SUNSHINE) * openness.x, row(light, AMBIENT + 4) * (0.3 + 0.7 * openness.y)
            daylight = (row(light, SUNSHINE) + sunshine) / 2 * qd.max(sun.z, 0.0) / math.pi + skylight
            place, cover = label + row(water, PATTERN).xy, qd.max(cover, churned(churns, point.xy))

            crest = qd.math.smoothstep(-0.3, 1.1, (point.z + water[CAMERA, 2]) / (water[WAVES, 0] + 1e-6) + squeeze)
            behind = qd.max(sun.xy.dot(direction.xy), 0.0) ** 2 * qd.max(0.15 + 2 * slope.dot(ahead), 0.0)
            through = crest * (sunshine * behind / math.pi + 0.4 * daylight * direction.xy.norm())
            bubbles = qd.sqrt(color) * Vec3(_BUBBLES) * cover / (cover + 0.2)
            upwelling = (color + bubbles) * daylight + color * through * Vec3(_THROUGH)
            mirrored, reflectance = _rough_mirror(
                maps, slope, roughness, 1e-3 + 0.6 * qd.sqrt(water[WAVES, 2]), direction
            )
            free = FAR / 2
            if bodies.shape[0] > 1:
                seen, share, sunk, clear, free = _objects(
                    light, bodies, meshes, point, direction, slope, roughness, color, taps
                )
                mirrored, upwelling = (1 - share) * mirrored + reflectance * seen, qd.math.mix(upwelling, sunk, clear)

            glinting, blur = _glints(place, short, long.norm(), roughness)
            glitter, falling, sharp = Vec3(0.0), Vec3(0.0), 0.0
            for lamp in range(lamps.shape[0]):  # the last is the sun
                lux, toward, size, marched = sunshine, sun, 2e-5 + 0.08 * light[AIR, 0] ** 6, 0.0
                if lamp < lamps.shape[0] - 1:
                    lux, toward = lamplight(lamps, lamp, point)
                    lux, size, toward = lux * openness.z, (1 - toward.norm_sqr()) / 4, toward.normalized(1e-9)
                    marched = qd.select(lamps[lamp, RADIUS, 1] > 0, 4 * size / (4 * size + blur), 0.0)
                    sharp = qd.max(sharp, marched * qd.sqrt(lamps[lamp, RADIUS, 1]))
                glitter += (1 - marched) * lux * _glitter(slope + glinting, blur + size, direction, toward)
                falling += lux * qd.max(0.8 * normal.dot(toward) + 0.2 * qd.max(toward.z, 0.3), 0.0)
            if boxes.shape[0] > 1:  # a flame keeps its shape as far as the water is smooth enough
                way = qd.math.reflect(direction, Vec3(-slope - glinting / 2, 1).normalized())
                way.z = abs(way.z)
                veil = through_volumes(boxes, sizes, atlas, point, way, free, _PACE, dither(y, x), sharp, 0.0, 0.0)[0]
                mirrored = (1 - veil.w) * mirrored + reflectance * veil.xyz
            radiance = mirrored + glitter + (1 - reflectance) * upwelling
            if cover > 5e-4:
                white = whiteness(maps.lace, place, qd.max(short, long.norm() / 3), water[FOAM, 2], cover)
                radiance = qd.math.mix(radiance, _FOAM_ALBEDO * (falling / math.pi + skylight), white)
            if distance == 0:  # the camera is under water
                radiance = color * daylight * (1.5 + direction.z)
            screen.radiance[y, x] = through_haze(light, sky, direction, distance, radiance)
