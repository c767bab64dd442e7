"""OpenVDB files, in its format 224: trees of 32³, 16³ and 8³, of which only the active voxels are stored."""

import struct
import uuid
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_MAGIC, _VERSION, _LIBRARY = 0x56444220, 224, (8, 1)
_ACTIVE_ONLY = 2  # a flag of compression
_LEVELS = ((12, 5), (7, 4))  # for each kind of inner node, the powers of two of its side and of its children along it


@dataclass(frozen=True)
class VdbGrid:
    """A voxel is active unless it is zero."""

    name: str
    values: NDArray[np.float32]  # indexed x, y, z, and then by axis for a vector
    first: NDArray[np.int_]  # the index of its first voxel
    zero: NDArray[np.float64]  # where the centre of voxel 0, 0, 0 is
    voxel: float


def write_vdb(path: Path, grids: list[VdbGrid]) -> None:
    bodies = [_body(grid) for grid in grids]
    checksums = str([zlib.crc32(part) for body in bodies for part in body])
    identity = uuid.uuid5(uuid.NAMESPACE_OID, checksums)  # the same file is always the same bytes
    with path.open("wb") as file:
        file.write(struct.pack("<qIII?", _MAGIC, _VERSION, *_LIBRARY, True) + str(identity).encode())
        file.write(_metadata({"creator": "seasmoke"}) + struct.pack("<I", len(grids)))
        for grid, (topology, voxels) in zip(grids, bodies):
            kind = "Tree_vec3s_5_4_3" if grid.values.ndim == 4 else "Tree_float_5_4_3"
            file.write(_text(grid.name) + _text(kind) + _text(""))
            start = file.tell() + 24
            file.write(struct.pack("<3q", start, start + len(topology), start + len(topology) + len(voxels)))
            file.writelines((topology, voxels))


def _text(text: str) -> bytes:
    return struct.pack("<I", len(data := text.encode())) + data


def _metadata(entries: dict[str, str | tuple[int, ...] | int]) -> bytes:
    parts = [struct.pack("<I", len(entries))]
    for name, value in sorted(entries.items()):
        if isinstance(value, str):
            parts += [_text(name), _text("string"), _text(value)]
        elif isinstance(value, tuple):
            parts += [_text(name), _text("vec3i"), struct.pack("<I3i", 12, *value)]
        else:
            parts += [_text(name), _text("int64"), struct.pack("<Iq", 8, value)]
    return b"".join(parts)


def _leaves(grid: VdbGrid) -> tuple[NDArray[np.int_], NDArray[np.float32], NDArray[np.bool_]]:
    """The origins, values and masks of those that hold anything, in the order of the file."""
    values, before = grid.values if grid.values.ndim == 4 else grid.values[..., None], grid.first % 8
    x, y, z = counts = -(-(before + values.shape[:3]) // 8)
    padded = np.zeros((*8 * counts, values.shape[3]), "<f4")
    padded[tuple(slice(start, start + side) for start, side in zip(before, values.shape))] = values
    leaves = (
        padded.reshape(x, 8, y, 8, z, 8 * values.shape[3])
        .transpose(0, 2, 4, 1, 3, 5)
        .reshape(x * y * z, 512, values.shape[3])
    )
    masks = leaves[..., 0] != 0
    for axis in range(1, leaves.shape[2]):
        masks |= leaves[..., axis] != 0
    kept = np.flatnonzero(masks.any(axis=1))
    origins = grid.first - before + 8 * np.transpose(np.unravel_index(kept, counts))
    order = np.lexsort(np.concatenate([(origins >> shift).T for shift in (12, 7, 3)])[::-1])
    return origins[order], leaves[kept[order]], masks[kept[order]]


def _nodes(origins: NDArray[np.int_], bits: NDArray[np.uint8], level: int) -> list[bytes]:
    """Each inner node of a level, followed by what it holds. After its two masks, a 0 says that it has no values."""
    if level == len(_LEVELS):
        return [bits.tobytes()]
    (shift, power), parts = _LEVELS[level], []
    starts = np.flatnonzero(np.diff(origins >> shift, axis=0).any(axis=1)) + 1
    for own, masks in zip(np.split(origins, starts), np.split(bits, starts)):
        children = np.zeros(8**power, bool)
        children[((own >> (shift - power)) & (2**power - 1)) @ [4**power, 2**power, 1]] = True
        place = struct.pack("<3i", *(own[0] >> shift << shift)) if level == 0 else b""
        node = place + np.packbits(children, bitorder="little").tobytes() + bytes(8**power // 8 + 1)
        parts.append(node + b"".join(_nodes(own, masks, level + 1)))
    return parts


def _body(grid: VdbGrid) -> tuple[bytes, bytes]:
    """Its description and topology, and then its voxels."""
    origins, leaves, masks = _leaves(grid)
    bits, width = np.packbits(masks, axis=1, bitorder="little"), 4 * leaves.shape[2]
    about: dict[str, str | tuple[int, ...] | int] = {"name": grid.name, "file_voxel_count": int(masks.sum())}
    about |= {"vector_type": "contravariant relative"} if width > 4 else {"class": "fog volume"}
    if len(origins):
        about |= {"file_bbox_min": tuple(origins.min(axis=0)), "file_bbox_max": tuple(origins.max(axis=0) + 7)}
    scales = np.repeat([grid.voxel, grid.voxel, 1 / grid.voxel, 1 / grid.voxel**2, 0.5 / grid.voxel], 3)
    roots = _nodes(origins, bits, 0) if len(origins) else []
    head = [struct.pack("<I", _ACTIVE_ONLY), _metadata(about), _text("UniformScaleTranslateMap")]
    head += [
        struct.pack("<18d", *grid.zero, *scales),
        struct.pack("<I", 1),
        bytes(width),
        struct.pack("<II", 0, len(roots)),
    ]
    active = leaves.view(f"V{width}")[..., 0][masks].tobytes()
    ends = (width * masks.sum(axis=1).cumsum()).tolist()
    heads = np.c_[bits, np.zeros(len(bits), np.uint8)].tobytes()
    voxels = [
        part for n, (a, b) in enumerate(zip([0, *ends], ends)) for part in (heads[65 * n : 65 * n + 65], active[a:b])
    ]
    return b"".join([*head, *roots]), b"".join(voxels)
