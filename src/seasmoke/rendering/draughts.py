"""The volumes' moving air, which carries flakes and blurs the smoke."""

from seasmoke.device import Array, Static, Vec3, Vec4, kernel, qd
from seasmoke.numerics.bodies import column
from seasmoke.numerics.dense import unflatten
from seasmoke.numerics.draught import Draught, draught_at
from seasmoke.numerics.flakes import melting
from seasmoke.rendering.media import (
    CELLS,
    CROP,
    FAINT,
    FIRST,
    LAST,
    LOW,
    SCALE,
    START,
    WIND,
    Atlas,
    Media,
    interpolate,
    whole,
)


def stir(media: Media) -> None:
    """Fill in `Atlas.air`."""
    for n, volume in enumerate(media.volumes):
        if volume.draught:
            _stir(n, media.sizes, volume.draught, media.atlas)


@qd.func
def air_at(boxes: Static, sizes: Static, air: Static, point: Vec3) -> Static:
    """At a point in the gases: their draught, their `melting`, and the wind there."""
    draught, melts, wind = Vec3(0.0), 0.0, Vec3(0.0)
    for n in range(boxes.shape[0] - 1):
        if qd.max(column(boxes, n, FIRST) - point, point - column(boxes, n, LAST)).max() < 0 and sizes[n, START, 1]:
            found = interpolate(air, sizes, n, 1, (point - column(boxes, n, LOW)) / boxes[n, SCALE, 0])
            draught, wind = draught + found.xyz, column(boxes, n, WIND)
            melts += melting(boxes[n, SCALE, 2], found.w)
    return draught, melts, wind


@kernel
def _stir(n: int, sizes: Array, draught: Draught, atlas: Atlas) -> None:
    """The draught fades out with the smoke, so it does not jump as the volume is cropped."""
    shape = whole(sizes, n, CELLS) >> 1
    for k in range(shape.x * shape.y * shape.z):
        i, found = (sizes[n, START, 0] << 6) + k, Vec4(0.0)
        if atlas.coarse[i] > 0:
            found = draught_at(draught, (unflatten(k, shape) + (whole(sizes, n, CROP) >> 1) + 0.5) * draught.cell)
            found.xyz *= qd.min(atlas.coarse[i] * draught.cell / (10 * FAINT) + 100 * abs(found.w), 1.0)
        atlas.air[i] = found
