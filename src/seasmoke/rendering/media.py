"""The Frame's volumes, cropped to their smoke and packed side by side so that one kernel can cross them all.

A volume has three resolutions: its own cells, coarse cells of 2³ for light, and blocks of 8³ for skipping.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Floats, Int3, Ints, Static, Vec3, kernel, qd, read, upload, zeros
from seasmoke.frame import Volume
from seasmoke.numerics.bodies import column
from seasmoke.numerics.dense import flatten, interpolate_in, unflatten
from seasmoke.numerics.layout import TILE, dilate
from seasmoke.numerics.tiles import cell_at, octant
from seasmoke.numerics.triangles import reciprocal, slab
from seasmoke.rendering.blackbody import flame_light, glow_table, soot_glow
from seasmoke.scene.values import Vector

BLOCK = 8
# The columns of a volume's row in `boxes` (lengths in m, from the camera) and in `sizes` (whole numbers).
LOW, FIRST, LAST, SCALE, COLOR, USUAL, SHINE, KIND, WIND, FIRE = range(10)
# LOW is its grid's corner; FIRST and LAST are the corners of the blocks that hold anything; FIRE and the
# next those of the blocks that shine.
# SCALE is the cell, the extinction [m²/kg] and the air [K]; USUAL a flame's usual heat release, heat and soot;
# SHINE its luminance, its width and the gain on flames; KIND how opaque a cell of it is, how laminar, and
# the optical depth of a cell that counts as empty.
CELLS, START, CROP, LIMIT, STEP = range(5)
# START is of its blocks in the atlas, and whether it has a draught;
# CROP, LIMIT and STEP say where its cells lie in the Volume.
FAINT = 2e-4  # the optical depth of a cell that counts as empty; less if the smoke is thin everywhere
_ROOMIEST = 6
_APART = tuple(max(_ROOMIEST - 1 - slot, slot - _ROOMIEST) for slot in range(2 * _ROOMIEST))
_FLAME_LUMINANCE = 0.016  # cd/m² for each W/m² of `Flame.blaze`
_SOOTY = 0.9


@dataclass(frozen=True)
class Atlas:
    coarse: Floats  # extinction [1/m]
    room: Ints  # coarse cells to the nearest one in which a sample finds anything, along the longest axis of the way
    lit: Array  # what reaches a coarse cell; see `lighting`
    fine: Array  # light sent toward the camera [cd/m² for each metre], and extinction
    vigour: Floats  # of a flame; see `blackbody`
    air: Array  # a coarse cell's draught, if `stir` has been called
    blocks: Array  # whether a ray must sample it; its flame's light [cd]; and that light's centre in cells
    glow: Array  # see `glow_table`


@dataclass(frozen=True)
class Media:
    """One frame's volumes that hold anything."""

    volumes: list[Volume]
    boxes: NDArray[np.float32]
    sizes: NDArray[np.int32]
    atlas: Atlas

    def blocks(self, n: int) -> NDArray[np.float32]:
        """A volume's rows of `Atlas.blocks`, indexed x, y, z."""
        shape, start = self.sizes[n, CELLS] // BLOCK, self.sizes[n, START, 0]
        return read(self.atlas.blocks)[start : start + shape.prod()].reshape(*shape, -1)

    def only(self, count: int) -> "Media":
        """The first volumes."""
        return Media(self.volumes[:count], self.boxes[: count + 1], self.sizes[: count + 1], self.atlas)

    def busy_blocks(self, n: int) -> NDArray[np.int32]:
        """The coordinates of the blocks that a ray's samples can touch."""
        return np.ascontiguousarray(np.argwhere(dilate(self.blocks(n)[..., 0] > 0, (1, 1, 1))), np.int32)


def pack(volumes: list[Volume], position: Vector, flame_gain: float, atlas: Atlas | None) -> Media:
    """Lay out the volumes, reusing `atlas` if it is large enough, and fill in its coarse cells and blocks."""
    volumes = [volume for volume in volumes if volume.tiles.any()]
    boxes, sizes, start = (
        np.zeros((len(volumes) + 1, FIRE + 2, 3), np.float32),
        np.zeros((len(volumes) + 1, 5, 3), np.int32),
        0,
    )
    for n, volume in enumerate(volumes):
        tiles = np.argwhere(volume.tiles)
        crop = tiles.min(axis=0) * TILE - 4
        cells = -((crop - (tiles.max(axis=0) + 1) * TILE - 4) // BLOCK) * BLOCK
        low, layout = volume.origin + crop * volume.cell - position, volume.layout
        scale = [volume.cell, volume.extinction, volume.air_kelvin]
        boxes[n] = low, low, low, scale, volume.color, *_flame_rows(volume, flame_gain), volume.wind, low, low
        boxes[n, KIND, 2] = min(FAINT, 0.03 * volume.usual_density * volume.extinction * volume.cell)
        sizes[n] = (
            cells,
            [start, volume.draught is not None, 0],
            crop,
            layout.shape,
            [layout.stride_x, layout.stride_y, 1],
        )
        start += int(cells.prod()) // BLOCK**3
    if atlas is None or atlas.blocks.shape[0] <= start:
        room = math.ceil(1.4 * start) + 1
        lit, fine, air, blocks = (
            zeros(room * cells, qd.types.vector(n, qd.f32)) for cells, n in ((64, 7), (512, 4), (64, 4), (1, 7))
        )
        atlas = Atlas(
            zeros(64 * room),
            zeros(64 * room, qd.i32),
            lit,
            fine,
            zeros(512 * room),
            air,
            blocks,
            upload(glow_table(), vectors=True),
        )
    media = Media(volumes, boxes, sizes, atlas)
    for n, volume in enumerate(volumes):
        _survey(n, boxes, sizes, *fields_of(volume), atlas)
        for channel, first, margin in ((0, FIRST, [[0.5], [0.5]]), (1, FIRE, [[-2], [2]])):
            if len(held := np.argwhere(media.blocks(n)[..., channel])):
                corners = BLOCK * np.array([held.min(axis=0), held.max(axis=0) + 1]) + margin
                boxes[n, first : first + 2] = boxes[n, LOW] + corners * volume.cell
    return media


def _flame_rows(volume: Volume, gain: float) -> list[list[float]]:
    """A flame is as bright as its `blaze` says, however thickly the cells smear it and whatever soot it holds."""
    fire = volume.flame
    if fire is None or fire.usual == 0:
        return [[0, 0, 0]] * 3
    thick = -math.expm1(-fire.soot * volume.extinction * volume.cell)
    scales = [fire.usual, max(fire.heat, 1e-6), max(fire.soot, 1e-20)]
    return [scales, [gain * _FLAME_LUMINANCE * fire.blaze, fire.width, gain], [thick, fire.laminar, 0]]


def fields_of(volume: Volume) -> tuple[Any, Any, Any]:
    """Density, heat and flame. Kernels read the last only if the volume's row says that it has one."""
    return volume.density, volume.heat, volume.heat if volume.flame is None else volume.flame.release


@qd.func
def whole(sizes: Static, n: int, k: int) -> Int3:
    return Int3(sizes[n, k, 0], sizes[n, k, 1], sizes[n, k, 2])


@qd.func
def index(sizes: Static, n: int, shift: Static, place: Int3) -> int:
    """Where a volume's cell (`shift` 0), coarse cell (1) or block (3) lies in the atlas."""
    shape = whole(sizes, n, CELLS) >> shift
    return (sizes[n, START, 0] << (9 - 3 * shift)) + flatten(place, shape)


@qd.func
def interpolate(field: Static, sizes: Static, n: int, shift: Static, place: Vec3) -> Static:
    """A field of the atlas at a place, counted in the volume's own cells from its low corner."""
    return interpolate_in(field, index(sizes, n, shift, Int3(0)), whole(sizes, n, CELLS) >> shift, place / (1 << shift))


@qd.func
def source_index(sizes: Static, n: int, place: Int3) -> int:
    """Where a cell lies in the Volume's own fields. Beyond them it finds their margin of zeros."""
    inside = qd.math.clamp(place + whole(sizes, n, CROP), -2, whole(sizes, n, LIMIT))
    return cell_at(inside, whole(sizes, n, STEP)).i


@qd.func
def optical_depth(
    boxes: Static,
    sizes: Static,
    coarse: Static,
    origin: Vec3,
    direction: Vec3,
    far: float,
    growth: float,
    jitter: float,
) -> float:
    """Through all volumes, in steps that start at a coarse cell and lengthen by `growth`."""
    depth, inverse = 0.0, reciprocal(direction)
    for n in range(boxes.shape[0] - 1):
        low, cell = column(boxes, n, LOW), boxes[n, SCALE, 0]
        enter, leave = slab(column(boxes, n, FIRST), column(boxes, n, LAST), origin, inverse)
        distance, end, step = qd.max(enter, 0.0), qd.min(leave, far), 2 * cell
        for _ in range(1024):
            if distance >= end or depth > 40:
                break
            length = qd.min(step, end - distance)
            place = (origin + (distance + jitter * length) * direction - low) / cell
            depth += length * interpolate(coarse, sizes, n, 1, place)
            distance, step = distance + step, step * growth
    return depth


@qd.func
def vigour(boxes: Static, n: int, release: float, heat: float, soot: float) -> Static:
    """How hard a cell burns, from 0 to 1, with ½ for what is usual; and the heat of its soot.

    Of opaque smoke only the outermost cells are seen. They are partly clear air, so their smoky part is what counts.
    """
    usual = column(boxes, n, USUAL)
    smoky = qd.math.mix(1.0, qd.math.clamp(soot / usual.z, 0.1, 1), boxes[n, KIND, 0])
    strength = qd.max(release, 0.0) / (smoky * usual.x) * qd.math.clamp(heat / (smoky * usual.y), 0, 1.5)
    return strength / (1 + strength), qd.min(heat / qd.sqrt(smoky), qd.max(heat, usual.y))


@qd.func
def emissivity(boxes: Static, n: int, extinction: float) -> float:
    """The gain on `flame_light` [cd/m² for each metre]. Soot gives out light as readily as it takes it in."""
    return boxes[n, SHINE, 0] * (1 / boxes[n, SHINE, 1] + _SOOTY * extinction)


@qd.func
def _measure_room(shape: Int3, first: int, atlas: Atlas) -> None:
    """Along one axis after another. A sample reaches into the next cell up each axis."""
    for k in range(shape.x * shape.y * shape.z):
        atlas.room[first + k] = qd.select(atlas.coarse[first + k] > 0, 0, _ROOMIEST)
    for axis in qd.static(range(3)):
        for line in range(qd.raw_div(shape.x * shape.y * shape.z, shape[axis])):
            step = Int3(shape.y * shape.z, shape.z, 1)[axis]
            start = first + qd.raw_div(line, step) * step * shape[axis] + qd.raw_mod(line, step)
            window = qd.Vector([_ROOMIEST] * (2 * _ROOMIEST))
            for k in range(shape[axis] + _ROOMIEST):
                for slot in qd.static(range(2 * _ROOMIEST - 1)):
                    window[slot] = window[slot + 1]
                window[2 * _ROOMIEST - 1] = qd.select(
                    k < shape[axis], atlas.room[start + qd.min(k, shape[axis] - 1) * step], _ROOMIEST
                )
                if k >= _ROOMIEST:
                    atlas.room[start + (k - _ROOMIEST) * step] = qd.max(window, qd.Vector(_APART)).min()


@kernel
def _survey(n: int, boxes: Array, sizes: Array, density: Floats, heat: Floats, flame: Floats, atlas: Atlas) -> None:
    shape = whole(sizes, n, CELLS)
    cell, extinction, air_kelvin = column(boxes, n, SCALE)
    faint = boxes[n, KIND, 2]
    usual, width = boxes[n, USUAL, 0], boxes[n, SHINE, 1]
    for k in range(shape.x * shape.y * shape.z >> 3):
        first, smoke, fire = source_index(sizes, n, 2 * unflatten(k, shape >> 1)), 0.0, 0.0
        for child in qd.static(range(8)):
            smoke += density[first + octant(child).dot(whole(sizes, n, STEP))]
            fire += flame[first + octant(child).dot(whole(sizes, n, STEP))]
        smoke *= extinction / 8
        # A flame without soot still marks its cell as one that holds something.
        trace = qd.select(usual > 0 and fire > 1e-3 * usual, FAINT / cell, 0.0)
        atlas.coarse[(sizes[n, START, 0] << 6) + k] = qd.select(smoke * cell > faint, smoke, trace)
    _measure_room(shape >> 1, sizes[n, START, 0] << 6, atlas)
    for k in range(shape.x * shape.y * shape.z >> 9):
        corner = 4 * unflatten(k, shape >> 3)
        held, light, moment = 0.0, Vec3(0.0), Vec3(0.0)
        for x, y, z in qd.ndrange(5, 5, 5):  # a block's samples reach into the next cell
            place = qd.min(corner + Int3(x, y, z), (shape >> 1) - 1)
            if atlas.coarse[index(sizes, n, 1, place)] > 0:
                held = 1.0
                for child in range(qd.select(usual > 0 and qd.max(x, y, z) < 4, 8, 0)):
                    i = source_index(sizes, n, 2 * place + octant(child))
                    soot = extinction * density[i]
                    level, warmth = vigour(boxes, n, flame[i], heat[i], density[i])
                    shine = emissivity(boxes, n, soot) * flame_light(atlas.glow, level, level)
                    shine += boxes[n, SHINE, 2] * soot * soot_glow(atlas.glow, warmth, air_kelvin)
                    shine *= cell**3 / (1 + soot * width)  # what the soot around it lets out
                    light += shine
                    moment += shine.sum() * (2 * place + octant(child) + 0.5)
        centre = moment / qd.max(light.sum(), 1e-30)
        atlas.blocks[sizes[n, START, 0] + k] = qd.Vector(
            [held, light.x, light.y, light.z, centre.x, centre.y, centre.z]
        )
