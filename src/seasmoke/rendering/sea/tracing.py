"""Where each pixel's ray meets the sea.

Pixels are taken in strips that run up the picture. A ray passes over the point that the one below it hit, so it starts
there. Each step along it also corrects, once, for the water's sideways motion, so both converge together.
"""

from seasmoke.device import Array, Int2, Vec3, kernel, on_cpu, qd, row
from seasmoke.frame import Sea
from seasmoke.numerics.triangles import FAR
from seasmoke.numerics.waves import displacement
from seasmoke.rendering.camera import DIRECTION, View
from seasmoke.rendering.screen import SEA, Screen, footprint, ray
from seasmoke.rendering.sea.setting import CAMERA, WAVES, Setting

_TOP = 1.25  # of Hs; a higher crest is found by stepping back
_STEEP = 0.3  # a slope that few waves exceed for long
_NEAR = 20.0  # times Hs; from there on, a slanting ray may miss the surface by part of a pixel
_FLAT = 0.8  # toward the horizon, the sea is a plane where a pixel is this many times Hs wide
_HORIZON = 1e6  # m
_MOST_STEPS, _MOST_CROSSINGS = 400, 10


def find_sea(sea: Sea, setting: Setting, view: View, screen: Screen) -> None:
    """Leaves in `screen.water` each pixel's label, and how much of the pixel a crest in front of it covers."""
    strip = 64 if on_cpu() else 6
    _find_sea(*setting.anchor, *view.up, strip, view.rays, setting.water, sea.table, sea.shape, screen)


@kernel
def _find_sea(
    east: int,
    north: int,
    up_y: int,
    up_x: int,
    strip: int,
    rays: Array,
    water: Array,
    table: Array,
    shape: Array,
    screen: Screen,
) -> None:
    length = qd.select(up_y != 0, screen.height, screen.width)
    lines = qd.select(up_y != 0, screen.width, screen.height)
    strips = (length + strip - 1) // strip
    for n in range(lines * strips):
        line, first = qd.raw_mod(n, lines), strip * qd.raw_div(n, lines)
        if qd.static(on_cpu()):  # each thread gets as much sea as the next
            line, first = qd.raw_div(n, strips), strip * qd.raw_mod(n, strips)
        hs, distance, moved, closing, known = water[WAVES, 0], 0.0, Vec3(0.0), 0.0, False
        for k in range(first, qd.min(first + strip, length)):
            along = qd.select(up_y + up_x > 0, k, length - 1 - k)
            y, x = qd.select(up_y != 0, along, line), qd.select(up_y != 0, line, along)
            origin, direction, stretch = ray(rays, y, x)
            origin += row(water, CAMERA)
            fall, level = -direction.z, direction.xy.norm()
            plane = qd.select(fall * _HORIZON > qd.max(origin.z, 0.0), qd.max(origin.z, 0.0) / fall, FAR)
            if origin.z > _TOP * hs:
                distance = qd.max(distance, qd.select(plane < FAR, (origin.z - _TOP * hs) / fall, FAR))
            solid = qd.select(screen.shows[y, x] != 0, screen.depth[y, x] * stretch, FAR)
            found, skim, gap, step, crossings = FAR, 0.0, 0.0, 0.0, 0
            for _ in range(_MOST_STEPS):
                point, pixel = origin + distance * direction, footprint(rays, distance / stretch)
                if distance >= FAR or (fall <= 0 and point.z > _TOP * hs):
                    break
                if pixel * (0.1 + level**4) > _FLAT * hs and origin.z > 0:
                    found = plane
                    break
                slack = pixel * (0.004 + 0.16 * level**4 * qd.math.clamp(distance / (_NEAR * hs + 1e-9) - 1, 0, 1))
                before, shift = gap, moved.xy
                if not known:
                    moved = displacement(table, shape, Int2(east, north), point.xy - shift, qd.max(0.002 * hs, slack))
                gap = point.z - moved.z
                crossings += qd.select(gap * before < 0 or (gap < 0 and distance == 0), 1, 0)
                miss = abs(gap) + 0.2 * (moved.xy - shift).norm()
                if not known and (miss < qd.min(0.3 * pixel, 0.005 * hs + 2 * slack) or crossings > _MOST_CROSSINGS):
                    found, known = distance, level > 0.8
                    break
                if closing > 0 and gap > before > 0 and distance < solid:
                    skim = qd.max(skim, 1.25 - before / pixel)
                closing, known = qd.select(step != 0, (before - gap) / step, closing), False
                slowest = qd.max(fall + level * _STEEP * qd.math.clamp(abs(gap) / (5 * pixel + 1e-20), 0.3, 1), 0.03)
                step = qd.max(gap / qd.math.clamp(closing, slowest, 2.0), -distance)
                distance += step
                found = qd.select(fall > 0, distance, FAR)
            if found >= FAR and solid >= FAR and direction.z >= 0:  # the horizon, which is just below
                skim = qd.max(skim, 1 - direction.z / (row(rays, DIRECTION + 2).norm() + 1e-20))
            screen.water[y, x] = Vec3((origin + found * direction).xy - moved.xy, qd.min(skim, 1.0))
            if found < solid:
                screen.depth[y, x], screen.shows[y, x], screen.normal[y, x] = found / stretch, SEA, Vec3(0, 0, 1)
