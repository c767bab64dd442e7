"""What the sea's shading looks up: its tiles at every coarseness, the sky that it mirrors, and lace."""

from dataclasses import dataclass

import numpy as np

from seasmoke.device import Array, Static, Vec2, Vec3, Vec4, kernel, qd, upload, zeros
from seasmoke.frame import Sea
from seasmoke.numerics.waves import SIDE, wrapped
from seasmoke.rendering.daylight import PLACE
from seasmoke.rendering.sea.lace import lace_texture
from seasmoke.rendering.sky import clouded_sky, hazy_sky

_DOME = 128  # texels across the sky
_BLUR = 5  # texels on each side


@dataclass(frozen=True)
class Maps:
    pyramid: Array  # see `level_start`
    dome: Array  # the sky from above: sharp, and then blurred
    lace: Array  # see `lace_texture`


class MapMaker:
    """Keeps its buffers, and the sky for as long as the light is the same."""

    def __init__(self) -> None:
        self._maps, self._light = Maps(zeros(1, Vec4), zeros(3 * _DOME**2, Vec3), upload(lace_texture())), b""

    def make(self, sea: Sea, light: Array, sky: Array, noise: Array) -> Maps:
        side, size = int(sea.table[0, SIDE]), sea.sheen.shape[0] * 4 // 3
        if self._maps.pyramid.shape[0] != size:
            self._maps = Maps(zeros(size, Vec4), self._maps.dome, self._maps.lace)
        _halve(side, sea.sheen, self._maps.pyramid)
        if (key := np.delete(light, PLACE, axis=0).tobytes()) != self._light:
            _paint_dome(light, sky, noise, self._maps.dome)
            self._light = key
        return self._maps


@qd.func
def level_start(count: int, side: int, level: int, n: int) -> int:
    """Where cascade n of `count` starts, once it has been halved `level` times. Each level holds all cascades."""
    area = (side >> level) ** 2
    return count * qd.raw_div(4 * (side * side - area), 3) + n * area


@kernel
def _halve(side: Static, sheen: Array, pyramid: Array) -> None:
    count = sheen.shape[0] // side**2
    for i in range(sheen.shape[0]):
        pyramid[i] = sheen[i]
    for level in qd.static(range(1, side.bit_length())):
        for line, y in qd.ndrange(count * (side >> level), side >> level):
            wide = side >> (level - 1)
            i = level_start(count, side, level - 1, 0) + 2 * (line * wide + y)
            total = pyramid[i] + pyramid[i + 1] + pyramid[i + wide] + pyramid[i + wide + 1]
            pyramid[level_start(count, side, level, 0) + line * (side >> level) + y] = total / 4


@kernel
def _paint_dome(light: Array, sky: Array, noise: Array, dome: Array) -> None:
    """The radius is 1 − √z, which gives most texels to the low sky."""
    for x, y in qd.ndrange(_DOME, _DOME):
        place = Vec2(x, y) / ((_DOME - 1) / 2) - 1
        rise = qd.max(1 - place.norm(), 0.0) ** 2
        direction = Vec3(place.normalized(1e-9) * qd.sqrt(1 - rise**2), rise)
        dome[x * _DOME + y] = hazy_sky(light, sky, direction, clouded_sky(light, sky, noise, direction, 0.0))
    for source, target, axis in qd.static(((0, 2, 0), (2, 1, 1))):
        for x, y in qd.ndrange(_DOME, _DOME):
            total = Vec3(0.0)
            for tap in range(-_BLUR, _BLUR + 1):
                u, v = qd.math.clamp(qd.Vector([x + tap * (1 - axis), y + tap * axis]), 0, _DOME - 1)
                total += dome[(source * _DOME + u) * _DOME + v] * (_BLUR + 1 - abs(tap))
            dome[(target * _DOME + x) * _DOME + y] = total / (_BLUR + 1) ** 2


@qd.func
def mirrored_sky(maps: Maps, direction: Vec3, blurred: int) -> Vec3:
    """The sky without the sun. A direction below the horizon has met another wave, and goes up again."""
    place = direction.xy.normalized(1e-9) * (1 - qd.sqrt(qd.min(abs(direction.z), 1.0)))
    return wrapped(maps.dome, blurred * _DOME**2, _DOME, (0.9999 * place + 1) * ((_DOME - 1) / 2))
