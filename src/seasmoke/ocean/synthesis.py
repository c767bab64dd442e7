"""From the waves' variances to tiles: their shape, their slopes and foam, and the water's velocity at any depth."""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Floats, Static, Vec2, Vec3, Vec4, kernel, on_cpu, qd, row, upload, write, zeros
from seasmoke.numerics.fft import InverseFft, turned
from seasmoke.ocean.growth import Growth
from seasmoke.ocean.moments import Moments

_KEENNESS = 3.0  # e-folds of foam for each standard deviation of folding, over all cascades
_PER_E_FOLD = 2**23 / math.log(2)  # in the bits of a float
_STEEPEST = 3.6  # standard deviations beyond which a crest makes no more foam


def surface_scales(growth: Growth, moments: Moments, choppiness: float) -> NDArray[np.float32]:
    """The factors on the motion along each axis, and the wind's direction. Then for each cascade: 1 / (two texels),
    the e-folds of foam for each standard deviation of folding, and 1 / that deviation."""
    per_metre = [growth.ladder.resolution / (2 * cascade.size) for cascade in growth.ladder.cascades]
    cascades = np.c_[per_metre, _KEENNESS * np.sqrt(moments.breaking), np.maximum(moments.folding, 1e-30) ** -0.5]
    return np.array(
        [[choppiness, choppiness, moments.stretch(choppiness)], [*growth.downwind, 0], *cascades], np.float32
    )


class Synthesis:
    """The waves of one ladder on the device. It holds nothing that its `Growth` does not."""

    def __init__(self, growth: Growth) -> None:
        self.ladder, self._period, self._depth = growth.ladder, growth.period, growth.sea.depth
        side, modes = self.ladder.resolution, [growth.modes[rung] for rung in self.ladder.rungs]
        whole = [np.c_[np.full(len(one.k), n), one.index % side, one.cycles] for n, one in enumerate(modes)]
        real = [np.c_[one.heading, one.k, 2 * math.pi * one.phases] for one in modes]
        self._whole, self._real = upload(np.concatenate(whole).astype(int), True), upload(np.concatenate(real), True)
        self._amplitudes = zeros(self._whole.shape, Vec2)
        self._fft = InverseFft(3 * len(modes), side, side // 4)
        self.shape = zeros(len(modes) * side**2, Vec3)
        """How far the water is from where it rests [m]."""
        self.load(growth)

    def load(self, growth: Growth) -> None:
        """Take the present variances, with what sampling between texels will lose."""
        squares = [growth.variances[n].value / (2 * growth.modes[n].blurred[:, None]) for n in self.ladder.rungs]
        write(self._amplitudes, np.sqrt(np.maximum(np.concatenate(squares), 0), dtype=np.float32))

    def surface(self, time: float, scales: NDArray[np.float32], kept: float, sheen: Array) -> None:
        """Fill `shape`, and `sheen` with the two slopes, the convergence and the foam. See `surface_scales`.

        Foam grows exponentially with the convergence along the wind, unless the share that is `kept` is more.
        """
        _assemble(self.ladder.resolution, kept, scales, self._fields(time, 0.0, False), self.shape, sheen)

    def velocity(self, time: float, below: float) -> Array:
        """Tiles of the velocity [m/s] of the water that rests at a depth [m]."""
        tiles = zeros(self.shape.shape, Vec3)
        _interleave(self.ladder.resolution**2, self._fields(time, below, True), tiles)
        return tiles

    def _fields(self, time: float, below: float, rate: bool) -> Array:
        ticks, rest = divmod(time / self._period % 1 * 2**32, 1)
        clock = ((int(ticks) + 2**31) % 2**32 - 2**31, rest, rate * 2 * math.pi / self._period)
        _evolve(*clock, below, self._depth, self._whole, self._real, self._amplitudes, self._fft.spectra)
        return self._fft()


@kernel
def _evolve(
    ticks: int,
    rest: float,
    rate: float,
    below: float,
    depth: float,
    whole: Array,
    real: Array,
    amplitudes: Array,
    spectra: Array,
) -> None:
    """The spectra of the motion along x, y and z. The time is in 2⁻³² of the period.

    With a `rate`, which is the period's angular frequency, they are those of the velocity.
    """
    for n in range(whole.shape[0]):
        cascade, line, column, cycles = whole[n]
        east, north, k, along_phase, against_phase = real[n]
        turns = qd.cast(qd.cast(cycles, qd.u32) * qd.cast(ticks, qd.u32), qd.i32) + cycles * rest
        angle = turns * (2 * math.pi / 2**32)
        along = turned(Vec2(amplitudes[n].x, 0), along_phase - angle)
        against = turned(Vec2(amplitudes[n].y, 0), angle - against_phase)
        wave = along + against
        if rate > 0:
            wave = rate * cycles * Vec2(along.y - against.y, against.x - along.x)
        sideways, upward = 1.0, 1.0
        if k * depth < 10 or below > 0:
            direct, mirrored = qd.exp(-k * below), qd.exp(-k * (2 * depth - below))
            sideways, upward = Vec2(direct + mirrored, direct - mirrored) / (1 - qd.exp(-2 * k * depth))
        quarter = sideways * Vec2(-wave.y, wave.x)
        spectra[3 * cascade, line, column] = east * quarter
        spectra[3 * cascade + 1, line, column] = north * quarter
        spectra[3 * cascade + 2, line, column] = upward * wave


@qd.func
def _texel(fields: Static, i: int, area: int) -> Vec3:
    return Vec3(fields[i], fields[i + area], fields[i + 2 * area])


@qd.func
def _rough_exp(x: float) -> float:
    """exp(x) within 6%, by writing a float's bits."""
    return qd.bit_cast(int(_PER_E_FOLD * qd.max(x, -60.0)) + 127 * 2**23, qd.f32)


@kernel
def _assemble(side: Static, kept: float, scales: Array, fields: Floats, shape: Array, sheen: Array) -> None:
    run = qd.static(side // 4 if on_cpu() else 1)  # short enough for a small tile to serve two threads
    for part in range(shape.shape[0] // run):
        n, x = qd.raw_div(part * run, side**2), qd.raw_div(part * run, side) & (side - 1)
        stretch, downwind = row(scales, 0), row(scales, 1).xy
        per_metre, keenness, per_deviation = row(scales, n + 2)
        west, here, east = [(3 * n * side + ((x + step) & (side - 1))) * side for step in (-1, 0, 1)]
        for i in range(part * run, (part + 1) * run):
            south, y, north = [(i + step) & (side - 1) for step in (-1, 0, 1)]
            eastward = _texel(fields, east + y, side**2) - _texel(fields, west + y, side**2)
            northward = _texel(fields, here + north, side**2) - _texel(fields, here + south, side**2)
            folding = -per_metre * downwind.dot(downwind.x * eastward.xy + downwind.y * northward.xy)
            fresh = _rough_exp(keenness * qd.min(folding * per_deviation, _STEEPEST))
            changes = per_metre * Vec3(eastward.z, northward.z, -stretch.x * (eastward.x + northward.y))
            shape[i] = stretch * _texel(fields, here + y, side**2)
            sheen[i] = Vec4(changes, qd.max(fresh, kept * sheen[i].w))


@kernel
def _interleave(area: int, fields: Floats, tiles: Array) -> None:
    for i in range(tiles.shape[0]):
        tiles[i] = _texel(fields, i + 2 * area * qd.raw_div(i, area), area)
