"""Random numbers that are a function of their arguments, and so the same on any number of threads."""

import zlib

from seasmoke.device import Int3, Vec3, qd
from seasmoke.numerics.tiles import octant


def step_seed(seed: int, name: str, step: int) -> int:
    """The seed of one step of one effect, for `random3`."""
    return zlib.crc32(f"{seed} {name} {step}".encode()) >> 1


@qd.func
def random3(key: Int3, seed: int) -> Vec3:
    """Three numbers, uniform from 0 to 1 in steps of 2⁻¹⁰."""
    bits = qd.bit_cast(key.dot(Int3(1597334677, 1103515245, 1664525011)) + seed, qd.u32)
    bits = (bits ^ qd.bit_shr(bits, 16)) * qd.u32(0x7FEB352D)
    bits = (bits ^ qd.bit_shr(bits, 15)) * qd.u32(0x846CA68B)
    bits ^= qd.bit_shr(bits, 16)
    signed = qd.bit_cast(bits, qd.i32)
    return (qd.cast(Int3(signed, signed >> 10, signed >> 20) & 1023, qd.f32) + 0.5) / 1024


@qd.func
def octave_of(size: float) -> int:
    """The whole part of the logarithm to base 2."""
    return (qd.bit_cast(size, qd.i32) >> 23) - 127


@qd.func
def random_in_cell(place: Vec3, size: float) -> Vec3:
    """`random3` in cells whose side is the power of two below `size`."""
    side = qd.bit_cast((octave_of(size) + 127) << 23, qd.f32)
    return random3(qd.floor(qd.math.clamp(place / side, -2e9, 2e9), qd.i32) & (2**20 - 1), 0)


@qd.func
def noise3(point: Vec3, seed: int) -> Vec3:
    """Three smooth fields from −1 to 1, with features one unit apart. They repeat every 1024 units."""
    base = qd.floor(point)
    near = point - base
    near = near * near * (3 - 2 * near)
    total = Vec3(0.0)
    for n in qd.static(range(8)):
        weight = qd.select(octant(n), near, 1 - near)
        total += weight.x * weight.y * weight.z * random3((qd.cast(base, qd.i32) + octant(n)) & 1023, seed)
    return 2 * total - 1
