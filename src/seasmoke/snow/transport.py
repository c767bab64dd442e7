"""Snow that moves after it has landed: it slides down piles, and the wind drifts it.

Each node says what leaves along its four links, and then gathers what arrives, so threads never share a sum.
"""

import math

from seasmoke.device import Array, Floats, Ints, Static, Vec2, Vec3, Vec4, kernel, qd, read, zeros
from seasmoke.numerics.rotations import compass
from seasmoke.numerics.sheets import (
    DENSITY,
    HEAT,
    JOINED,
    OPEN,
    VOID,
    WATER,
    Sheets,
    cell_of,
    column_at,
    depth_of,
    heading,
    place_of,
    square_of,
)
from seasmoke.scene.values import Vector
from seasmoke.snow.airflow import Flow, disturbance
from seasmoke.snow.forcing import Forcing
from seasmoke.snow.laws import drift_threshold, saltation
from seasmoke.snow.pack import with_snow
from seasmoke.snow.surfaces import HOLDS, Surfaces

MOST_SLIDES = 4000  # rounds
_REPOSE = math.tan(math.radians(45))
_STANDING = 0.5  # m of snow that stand at the edge of a drop
_SLACK = 0.1  # of a cell, by which a pile may be too steep before it slides
_SWEEPS, _SATURATION = 8, 0.6  # passes of drifting snow in a substep; and the distance over which it adapts [m]
_FETCH, _LOOKS = 40.0, 13  # m in which the wind takes up a full load; and the places upwind that are looked at
_CREEP, _MOST_CREEP = 0.0008, 0.2  # m² levelled for each kg that drifts past a metre; and cells in a round
_PACKED = 250.0  # kg/m³, above which a pack is ever harder to lift
_DRIFT_STEP = 16.0  # kg that may pass a metre in a substep
_SPEED_UP = 1.15  # of the wind around obstacles


class Transport:
    """Its methods return the mass that has left the surfaces, in kg/m² of one cell, less what has come in."""

    def __init__(self, surfaces: Surfaces) -> None:
        count, self._sheets, self._cell = len(surfaces.sites), surfaces.sheets, float(surfaces.plot.cell.min())
        self._outflows, self._spare, self._wanted = (zeros(count, Vec4) for _ in range(3))
        self._flag, self._lost = zeros(1, qd.i32), zeros(count)

    def slide(self, packs: Array, rounds: int) -> float:
        """Until no pile is too steep, or for this many rounds."""
        lost = 0.0
        for _ in range(rounds):
            _topple(self._sheets, packs, self._outflows, self._flag)
            if not read(self._flag)[0]:
                break
            lost += self._arrive(packs)
        return lost

    @staticmethod
    def excess(step: Forcing, open_pack: Vector) -> float:
        """The open wind over that which lifts the snow; 0 if it can lift none, even where obstacles speed it up."""
        ratio = step.wind / drift_threshold(step.temperature)[0] / max(open_pack[DENSITY] / _PACKED, 1)
        return float(ratio) if step.temperature <= 0 and open_pack[HEAT] <= 0 and ratio * _SPEED_UP > 1 else 0.0

    def drift(self, packs: Array, step: Forcing, excess: float, flow: Flow) -> float:
        scale = saltation(step.air_density, drift_threshold(step.temperature)[1]) * step.seconds
        count = min(math.ceil(scale * (excess * _SPEED_UP - 1 / (excess * _SPEED_UP)) / _DRIFT_STEP), 64)
        share, along = max(1 - math.exp(-self._cell / _SATURATION), 0.35), (-compass(step.direction)[:2]).tolist()
        levelling, lost = _CREEP * scale / count * max(excess - 1, 0) / self._cell**2, 0.0
        rounds = min(math.ceil(levelling / _MOST_CREEP), 16)
        for _ in range(count):
            _lift(*along, excess, scale / count, flow, self._sheets, packs, self._wanted, self._outflows)
            for _ in range(_SWEEPS):
                _carry(share, self._sheets, packs, self._wanted, self._outflows, self._spare)
                self._outflows, self._spare = self._spare, self._outflows
            lost += self._arrive(packs)
            for _ in range(rounds):
                _creep(min(levelling / rounds, _MOST_CREEP), self._sheets, packs, self._outflows)
                _move(self._sheets, self._wanted, self._outflows, packs, self._lost)
        return lost

    def _arrive(self, packs: Array) -> float:
        _move(self._sheets, self._wanted, self._outflows, packs, self._lost)
        return float(read(self._lost).sum(dtype=float))


@qd.func
def _inflows(sheets: Sheets, node: int, wanted: Static, outflows: Static) -> Vec2:
    """What comes to a node from others, and from beyond the area.

    The wind brings in what it can carry at the edge, as far as the open ground supplies it. Where an obstacle
    slows it there already, the rest of the open wind's load has settled further off.
    """
    within, beyond = outflows[OPEN].sum(), 0.0
    if node != OPEN:
        within, square = 0.0, square_of(sheets, sheets.columns[node])
        for way in qd.static(range(4)):
            column = column_at(sheets, square + heading(way))
            if column >= 0:
                for other in range(sheets.first[column], sheets.first[column + 1]):
                    within += qd.select(sheets.links[other][way ^ 1] == node, outflows[other][way ^ 1], 0.0)
            elif sheets.links[node][way] == OPEN:
                beyond += wanted[node][way ^ 1] * outflows[OPEN].sum() / (wanted[OPEN].sum() + 1e-25)
    return Vec2(within, beyond)


@kernel
def _topple(sheets: Sheets, packs: Array, outflows: Array, flag: Ints) -> None:
    flag[0] = 0
    for node in range(packs.shape[0]):
        pack, falls, site = packs[node], Vec4(0.0), sheets.sites[node]
        if pack[WATER] > 0:
            depth, grip = depth_of(pack), qd.min(HOLDS / (site.yz.norm() + 1e-9), 1.0)
            for way in qd.static(range(4)):
                other, sill = sheets.links[node][way], sheets.sills[node][way]
                deeper, higher = 1e9, 0.0
                if other != VOID:
                    deeper, higher = depth - depth_of(packs[other]), site.x - sheets.sites[other].x
                # A slope that is too steep has shed its share already, and holds the rest.
                fall = qd.select(
                    sill == JOINED, deeper + grip * higher, qd.min(depth - qd.max(sill, _STANDING), deeper + higher)
                )
                falls[way] = qd.select(other == OPEN, 0.0, qd.max(fall, 0.0))
            excess = Vec2(falls.xy.max(), falls.zw.max()).norm() - _REPOSE * sheets.cell_x
            if excess > _SLACK * sheets.cell_x and depth > _SLACK * sheets.cell_x:
                flag[0] = 1
            falls *= qd.math.clamp(0.35 * excess, 0, 0.999 * depth) * pack[DENSITY] / (falls.sum() + 1e-30)
        outflows[node] = falls


@kernel
def _move(sheets: Sheets, wanted: Array, outflows: Array, packs: Array, lost: Floats) -> None:
    for node in range(1, packs.shape[0]):
        pack, arriving = packs[node], _inflows(sheets, node, wanted, outflows)
        lost[node] = qd.select(sheets.links[node] <= OPEN, outflows[node], 0.0).sum() - arriving.y
        gain = arriving.sum() - outflows[node].sum()
        if gain != 0:
            like = qd.select(pack[WATER] > packs[OPEN][WATER], pack, packs[OPEN])
            packs[node] = with_snow(pack, gain, like[DENSITY], qd.min(like[HEAT], 0.0) / qd.max(like[WATER], 1e-3))


@kernel
def _lift(
    along_x: float,
    along_y: float,
    excess: float,
    scale: float,
    flow: Flow,
    sheets: Sheets,
    packs: Array,
    wanted: Array,
    outflows: Array,
) -> None:
    """What the wind over each node could carry along its links, and in `outflows` nothing yet.

    The wind is taken at the snow's surface, so a drift grows only until it reaches out of its shelter. Behind
    a shelter, it takes up a full load again only slowly.
    """
    for node in range(packs.shape[0]):
        pack, along = packs[node], Vec2(along_x, along_y)
        place = place_of(sheets, node) + Vec3(0, 0, depth_of(pack) + 0.5 * flow.cell)
        wind, upwind, flux = along, 0.0, 1e9
        size = cell_of(sheets) * Vec2(sheets.east, sheets.north)
        for look in range(_LOOKS):
            point = place - Vec3(upwind * along, 0)
            there = along + qd.select(node == OPEN, 0.0, disturbance(flow, point).xy)
            ratio = qd.max(excess * there.norm(), 1.0)
            flux = qd.min(flux, ratio - 1 / ratio + upwind / _FETCH * qd.max(excess - 1 / excess, 0.5))
            wind, upwind = qd.select(look == 0, there, wind), 1.25 * upwind + flow.cell
            if flux == 0 or (point.xy < 0).any() or (point.xy > size).any():
                break
        way = wind / cell_of(sheets) / (wind.norm() + 1e-9)
        passable = qd.select(sheets.sills[node] <= depth_of(pack), 1.0, 0.0)
        shares = (qd.max(Vec4(way.x, -way.x, way.y, -way.y), 0.0) + 1e-6) * passable
        wanted[node], outflows[node] = shares * (scale * flux + 1e-9), Vec4(0.0)


@kernel
def _carry(share: float, sheets: Sheets, packs: Array, wanted: Array, before: Array, outflows: Array) -> None:
    """Outflows only grow from pass to pass, so a node never sends more than it has and will get."""
    for node in range(packs.shape[0]):
        arriving, able, pack = _inflows(sheets, node, wanted, before).sum(), wanted[node].sum(), packs[node]
        loose = qd.select(pack[HEAT] > 0, 0.0, pack[WATER])
        sent = qd.min(arriving + share * (able - arriving), arriving + loose)
        outflows[node] = wanted[node] * (sent / (able + 1e-25))


@kernel
def _creep(share: float, sheets: Sheets, packs: Array, outflows: Array) -> None:
    """Drifting snow wears down humps and fills hollows."""
    for node in range(packs.shape[0]):
        falls = Vec4(0.0)
        for way in qd.static(range(4)):
            if sheets.sills[node][way] == JOINED and sheets.links[node][way] > OPEN:
                falls[way] = qd.max(packs[node][WATER] - packs[sheets.links[node][way]][WATER], 0.0)
        outflows[node] = share * falls
