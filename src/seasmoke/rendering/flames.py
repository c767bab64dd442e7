"""What the march needs to know of a cell that burns. These looks are chosen by eye."""

from seasmoke.device import Int3, Static, Vec3, qd
from seasmoke.numerics.bodies import column
from seasmoke.rendering.blackbody import soot_glow
from seasmoke.rendering.media import KIND, SCALE, SHINE, emissivity, vigour

_BLUE = (0.01, 0.035, 0.3)  # the light of the reaction itself, which shows at the foot of a laminar flame
_FOOT = 5  # cells


@qd.func
def _softened(field: Static, i: int, step: Int3, blur: float) -> float:
    """A flame's sheet is sharper than the grid. A little blur hides the cells, and keeps the total."""
    around = [field[i - step[axis]] + field[i + step[axis]] for axis in qd.static(range(3))]
    return qd.math.mix(field[i], Vec3(around).sum() / 6, blur)


@qd.func
def flame_in_cell(
    boxes: Static,
    n: int,
    table: Static,
    density: Static,
    heat: Static,
    flame: Static,
    i: int,
    step: Int3,
    enclosed: float,
) -> Static:
    """Its `vigour`, and the light that it gives besides [cd/m² for each metre].

    Opaque smoke cools first at its crests, where it is least `enclosed`. A laminar flame has no soot yet at its foot.
    """
    opaque, laminar, _ = column(boxes, n, KIND)
    _, per_kg, air_kelvin = column(boxes, n, SCALE)
    blur = 0.3 + 0.5 * qd.max(opaque, laminar)
    soot = _softened(density, i, step, blur)
    level, warmth = vigour(boxes, n, _softened(flame, i, step, blur), _softened(heat, i, step, blur), soot)
    kept = qd.math.mix(1.0, qd.math.smoothstep(0.0, 0.75, enclosed), opaque)
    foot = laminar * qd.math.clamp(1 - 3 * heat[i - _FOOT] / (heat[i] + heat[i + _FOOT] + 1e-9), 0, 1)
    glow = (
        boxes[n, SHINE, 2]
        * per_kg
        * qd.max(density[i], 0.0)
        * soot_glow(table, warmth * (0.55 + 0.45 * kept), air_kelvin)
    )
    glow += foot * level * emissivity(boxes, n, 0.0) * Vec3(_BLUE)
    return level * (0.35 + 0.65 * kept) * (1 - 0.8 * foot), glow
