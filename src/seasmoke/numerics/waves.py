"""The sea as kernels see it: a sum of cascades, each a tile laid out as a patchwork that does not repeat.

Every square of the patchwork shows the whole tile, shifted by a random amount. Squares fade into their neighbours with
weights whose squares sum to 1, which keeps the variance. Tiles are indexed by where the water rests, its *label*.
A place is an `anchor` in whole metres and an offset from it, so that it is as exact far from the origin as near it.
"""

from seasmoke.device import Int2, Int3, Static, Vec2, Vec3, qd
from seasmoke.numerics.constants import RULER
from seasmoke.numerics.noise import random3

FITS, SALT, SIDE, DEVIATION, ROUND, LIFT = range(6)
"""The columns of a cascade's row: how often its tile fits the ruler, what its shifts are drawn from, its samples along
a side, its standard deviation [m], the first round of a query that needs it, and what it adds to every height [m]."""

ROUNDS = 4
_MARGIN = 0.2  # the share of a square's side over which it fades into the next
_RULER_BITS = RULER.bit_length() - 1
_FAINT_FOAM, _GATHERING = 0.005, 6.0


@qd.func
def wrapped(texels: Static, first: int, side: int, place: Vec2) -> Static:
    """The bilinear value of the tile that starts at `first`, at a place that is not negative, counted in texels."""
    low = qd.cast(place, qd.i32)
    part, near, far = place - low, low & (side - 1), (low + 1) & (side - 1)
    a, b = texels[first + near.x * side + near.y], texels[first + near.x * side + far.y]
    c, d = texels[first + far.x * side + near.y], texels[first + far.x * side + far.y]
    a, c = a + part.y * (b - a), c + part.y * (d - c)
    return a + part.x * (c - a)


@qd.func
def patchwork(table: Static, n: int, texels: Static, first: int, side: int, anchor: Int2, label: Vec2) -> Static:
    """Cascade n at a label, from a tile of any coarseness. A fourth channel is foam, and keeps its mean instead."""
    fits = table[n, FITS]
    whole = qd.cast(anchor, qd.u32) * qd.cast(fits, qd.u32)
    place = (qd.cast(whole & (RULER - 1), qd.f32) + label * fits) * (1 / RULER)
    square = qd.cast(whole >> _RULER_BITS, qd.i32) + qd.floor(place, qd.i32)
    within = place - qd.floor(place)
    fade = qd.max((within - (1 - _MARGIN)) * (1 / _MARGIN), 0.0)
    fade *= fade * (3 - 2 * fade)
    start = (within + 1) * side + 0.5 * (side / table[n, SIDE] - 1)  # a coarser texel lies amid those that it covers
    total, norm, corner = qd.zero(texels[first]), 0.0, 0
    seams = qd.select(fade.x > 0, 1, 0) | qd.select(fade.y > 0, 2, 0)
    while True:
        step = Int2(corner & 1, corner >> 1)
        shift = random3(Int3((square + step) & (2 ** (32 - _RULER_BITS) - 1), 0), int(table[n, SALT]))
        weights = qd.select(step, fade, 1 - fade)
        weight = weights.x * weights.y
        value = weight * wrapped(texels, first, side, start + shift.xy * side)
        if qd.static(value.n == 4):
            value.w *= weight
        total, norm, corner = total + value, norm + weight**2, (corner - seams) & seams
        if corner == 0:
            break
    if seams:
        scale = qd.rsqrt(norm)
        total *= scale
        if qd.static(total.n == 4):
            total.w *= scale
    return total


@qd.func
def cascade(table: Static, n: int, texels: Static, anchor: Int2, label: Vec2) -> Static:
    """Cascade n at a label, from whole tiles that lie one after another."""
    side = int(table[n, SIDE])
    return patchwork(table, n, texels, n * side * side, side, anchor, label)


@qd.func
def displacement(table: Static, shape: Static, anchor: Int2, label: Vec2, least: float) -> Vec3:
    """Where the water of a label is, by the cascades whose deviation is above `least` [m]."""
    moved = Vec3(0, 0, table[0, LIFT])
    for n in range(table.shape[0]):
        if table[n, DEVIATION] > least:
            moved += cascade(table, n, shape, anchor, label)
    return moved


@qd.func
def foam_cover(strength: float, squeeze: float) -> float:
    """The share of the water that is white, given the product of the cascades' foam and the sea's gain.

    Foam gathers where the water is squeezed, which keeps a whitecap brightest at its crest.
    """
    thick = qd.max(strength * qd.exp(_GATHERING * squeeze) - _FAINT_FOAM, 0.0)
    return thick / (1 + thick)
