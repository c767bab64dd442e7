"""What surfaces are like up close: the grain of objects, the patches of land, and the glints of snow."""

from seasmoke.device import Static, Vec2, Vec3, qd, row
from seasmoke.numerics.bodies import COLOR, clearness, column, is_land, to_body
from seasmoke.numerics.constants import SNOW_COLOR
from seasmoke.numerics.noise import random_in_cell
from seasmoke.rendering.daylight import GROUND, PLACE
from seasmoke.rendering.sky import texture

_OCTAVES = 4
_SPARKLE = 5.0  # 1/sr
_LUSH, _DRY, _WOODED = (0.66, 0.8, 0.52), (1.22, 1.14, 1.02), (0.24, 0.3, 0.26)  # times the land's own colour
_SASTRUGI = 0.055  # a slope
_ROCK = (0.16, 0.145, 0.13)


@qd.func
def _grain(noise: Static, place: Vec2, width: float, falling: float) -> Vec3:
    """Noise and its slopes, in octaves from the finest that a pixel of this `width` can show. So it never repeats."""
    level = qd.log(qd.max(0.7 * width, 1e-7)) / qd.log(4.0)
    fade, texel = level - qd.floor(level), qd.exp(qd.log(4.0) * qd.floor(level))
    total = Vec3(0.0)
    for octave in range(_OCTAVES):
        weight = qd.select(octave == 0, (1 - fade) ** 2, qd.select(octave == _OCTAVES - 1, fade, 1.0))
        shift = 37 * (qd.floor(level) + octave)
        weight /= 1.5 + falling * qd.max(octave - fade, 0.0) * qd.sqrt(abs(octave - fade))
        total += weight * texture(noise, place.x / texel + shift, place.y / texel + 3 * shift)
        texel *= 4
    return total


@qd.func
def _patches(noise: Static, place: Vec2, length: float, texel: float) -> float:
    """Two octaves, which fade where a pixel of this `length` cannot show them."""
    coarse = texture(noise, place.x / texel + 90, place.y / texel + 17).x * qd.math.clamp(
        1.5 - length / texel / 3, 0, 1
    )
    fine = texture(noise, 4 * place.y / texel, -4 * place.x / texel).x * qd.math.clamp(1.5 - length / texel, 0, 1)
    return 0.85 * coarse + 0.5 * fine


@qd.func
def _land(noise: Static, color: Vec3, place: Vec2, length: float, grain: float, normal: Vec3, hilly: int) -> Static:
    """Its colour and roughness: lush and dry patches; and on a terrain woods, and rock where it is steep."""
    lush = 0.6 * _patches(noise, place, length, 0.25) + 0.8 * _patches(noise, place, length, 8.0) + 0.5 * grain
    color, roughness = color * qd.math.mix(Vec3(_DRY), Vec3(_LUSH), qd.math.smoothstep(-1.5, 1.5, lush)), 0.8
    if hilly:
        wooded = qd.math.smoothstep(-0.9, -0.2, _patches(noise, place, length, 128.0) + 0.35 * lush + 0.5 * grain)
        wooded *= qd.math.smoothstep(0.3, 1.5, length)  # only trees too far off to have a shape
        color, roughness = color * qd.math.mix(Vec3(1.0), Vec3(_WOODED), wooded), 0.6 + 1.2 * wooded
        color = qd.math.mix(color, Vec3(_ROCK), qd.math.smoothstep(0.27, 0.45, 1 - abs(normal.z) + 0.04 * lush))
    return color, roughness


@qd.func
def material(
    light: Static, bodies: Static, noise: Static, shows: int, point: Vec3, normal: Vec3, pixel: Vec2, snowy: float
) -> Static:
    """A surface's colour and normal, and how white it is. `pixel` is the two sides of a footprint [m].

    A dusting of snow gathers in patches.
    """
    place, color, roughness = (point + row(light, PLACE)).xy, row(light, GROUND), 1.0
    land = shows <= 0 or is_land(bodies, qd.max(shows, 0))
    if shows > 0:
        local = to_body(bodies, shows, point)
        facing = qd.select(land, Vec3(0, 0, 1), abs(to_body(bodies, shows, point + normal) - local))
        place = qd.select(facing.z == facing.max(), local.xy, qd.select(facing.y > facing.x, local.xz, local.yz))
        color, roughness = column(bodies, shows, COLOR), 0.3 * (1 - clearness(bodies, shows))
    grain = _grain(noise, place, pixel.x * (pixel.y / (pixel.x + 1e-30)) ** 0.35, qd.select(land, 2.5, 0.6))
    if land and snowy < 1:
        color, roughness = _land(noise, color, place, pixel.y, grain.x, normal, shows > 0)
    white = qd.math.clamp(snowy - 1.3 * grain.x * snowy * (1 - snowy), 0, 1)
    color = qd.math.mix(
        color * qd.exp(roughness * grain.x * Vec3(0.3, 0.27, 0.26)), Vec3(SNOW_COLOR) * (1 + 0.025 * grain.x), white
    )
    bumps = qd.math.mix(0.13 * roughness, 0.045, white) * Vec3(grain.y, grain.z, 0)
    if white > 0 and land:  # the wind leaves low waves on it
        for texel in qd.static((0.3, 1.7)):
            waves = texture(noise, place.x / texel / 2 + 50, place.y / texel + 9).yz
            bumps.xy += _SASTRUGI * white * waves * qd.math.clamp(1.5 - pixel.y / texel / 2, 0, 1)
    return qd.min(color, 1.0), (normal - bumps).normalized(), white


@qd.func
def sparkle(place: Vec3, width: float, half: Vec3) -> float:
    """A few of snow's crystals mirror the sun. Which ones changes with the angle of view."""
    chance = random_in_cell(place, 1.5 * width + 1e-6)
    return _SPARKLE * qd.max(1 - ((half.xy - 2 * chance.xy + 1) / 0.09).norm_sqr(), 0.0) / (1 + 40 * width)
