"""What a pixel sees of the waves: their mean slope and foam over its footprint, and the roughness that is left."""

from seasmoke.device import Int2, Static, Vec2, Vec4, qd, row
from seasmoke.numerics.constants import RULER
from seasmoke.numerics.noise import octave_of
from seasmoke.numerics.waves import SIDE, foam_cover, patchwork
from seasmoke.rendering.screen import SEA, Screen
from seasmoke.rendering.sea.maps import Maps, level_start
from seasmoke.rendering.sea.setting import CASCADES, FOAM, PATTERN, WAVES
from seasmoke.rendering.sky import texture

_SHARPNESS = 0.6  # of the spacing of the taps, over which each one is filtered
_PATCHINESS = 0.3  # the standard deviation of the logarithm of the ripples' variance, from gust to lull


@qd.func
def longest_side(screen: Screen, y: int, x: int, fallback: Vec2) -> Vec2:
    """The longer side of a pixel's footprint among the labels, by the nearer of its neighbours each way."""
    longest, own = Vec2(0.0), screen.water[y, x].xy
    for down, right in qd.static(((1, 0), (0, 1))):
        side = fallback
        for sign in qd.static((-1, 1)):
            v = qd.math.clamp(y + sign * down, 0, screen.height - 1)
            u = qd.math.clamp(x + sign * right, 0, screen.width - 1)
            way = screen.water[v, u].xy - own
            if screen.shows[v, u] == SEA and (v != y or u != x) and way.norm_sqr() < side.norm_sqr():
                side = way
        longest = qd.select(side.norm_sqr() > longest.norm_sqr(), side, longest)
    return longest


@qd.func
def _gustiness(water: Static, noise: Static, label: Vec2, width: float) -> float:
    """How much more rippled the water is here than on average."""
    place, drift = (label + row(water, PATTERN).xy) / 16, water[PATTERN, 2] / 16
    patches = texture(noise, place.x - drift, place.y).x * qd.math.clamp(2 - width / 60, 0, 1)
    patches += texture(noise, 3 * place.x + 2 * place.y, 3 * place.y - 2 * place.x + drift).x * qd.math.clamp(
        1.3 - width / 30, 0, 0.8
    )
    return qd.exp(_PATCHINESS * patches - _PATCHINESS**2 * 0.8)


@qd.func
def waves_in(
    water: Static,
    table: Static,
    maps: Maps,
    noise: Static,
    anchor: Int2,
    label: Vec2,
    long: Vec2,
    short: float,
    taps: int,
) -> Static:
    """The slope, the squeeze, the cover of foam, and the variance of the slopes that are too fine to see."""
    count, side, length = table.shape[0], int(table[0, SIDE]), long.norm()
    width, last = qd.max(short, _SHARPNESS * length / taps), octave_of(side)
    gust, cutoff = (
        _gustiness(water, noise, label, qd.max(short, length / 3)),
        2.2 / qd.sqrt(width * qd.max(length, short)),
    )
    finest, spacing = qd.log(cutoff), qd.log(width * side / RULER) / qd.log(2.0)
    total, foam, blurred, roughness = Vec4(0.0), 1.0, 0.0, gust * water[WAVES, 1]
    for n in range(count):
        low, high, breaking = row(water, CASCADES + 3 * n)
        own, ripples, _ = row(water, CASCADES + 3 * n + 1)
        log_low, log_high, halvings = row(water, CASCADES + 3 * n + 2)
        variance = own + ripples * qd.select(ripples > 0, gust, 1.0)
        kept = qd.math.clamp((finest - log_low) / (log_high - log_low), 0, 1)
        value = Vec4(0, 0, 0, maps.pyramid[level_start(count, side, last, n)].w)
        if width * low < 4:
            level = spacing + halvings
            samples = qd.select(length * high < 1.2, 1, taps)
            value = Vec4(0.0)
            for tap in range(samples):
                coarse = qd.math.clamp(int(level + qd.math.fract(0.5 + 0.618 * tap)), 0, last)
                place = label + ((tap + 0.5) / samples - 0.5) * long
                start = level_start(count, side, coarse, n)
                value += patchwork(table, n, maps.pyramid, start, side >> coarse, anchor, place) * (1 / samples)
        gain = qd.sqrt(variance / (own + 1e-20)) * qd.math.clamp(2 - width * low / 2, 0, 1)
        total += value * Vec4(gain, gain, 1, 0)
        foam, blurred, roughness = foam * value.w, blurred + breaking * (1 - kept), roughness + variance * (1 - kept)
    cover = qd.math.mix(foam_cover(foam * water[FOAM, 0], total.z), qd.min(foam * water[FOAM, 1], 1.0), blurred)
    return total.xy / qd.max(1 - total.z, 0.4), total.z, cover, roughness
