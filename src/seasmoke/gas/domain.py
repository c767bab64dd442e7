"""The box that follows the source, the tiles that follow the smoke, and the thinning at the box's edge."""

import math

import numpy as np

from seasmoke.device import Array, Floats, Int3, Static, Vec3, kernel, qd, read, write
from seasmoke.errors import DivergenceError
from seasmoke.gas.state import Components, Load, State, Workspace, axes, parts
from seasmoke.gas.step import Step
from seasmoke.numerics.layout import TILE, Cells, Mask, coarsen, dilate
from seasmoke.numerics.tiles import Cell, Tiles, each_parent, fill, steps, tally, tile_of
from seasmoke.scene.values import Vector

_AIR_MARGIN = (2, 2, 1)  # smoke tiles of moving air around the smoke
_SMOKE_MARGIN = 2.0  # cells that smoke may get ahead of the flow
_EDGE = 0.12  # the share of each side over which smoke thins out


def follow(state: State, space: Workspace, step: Step) -> None:
    """Keep the domain at its offset from the source: by whole velocity cells, or, for `carry`, grid and all."""
    plan, mode = step.plan, step.effect.domain.follow
    corner = step.centre + plan.offset - plan.size / 2
    if mode == "carry":
        state.origin = corner - state.window * plan.cell
    elif mode == "scroll":
        window = 2 * np.floor((corner - state.origin) / (2 * plan.cell) + 0.500001).astype(int)
        shift = window // TILE // 2
        if shift.any():
            _scroll(state, space, step, shift)
        state.window = window - 2 * shift * TILE


def _scroll(state: State, space: Workspace, step: Step, shift: Cells) -> None:
    """Move the stored grid by `shift` air tiles. What it leaves behind has escaped."""
    smoke, air, cells = space.smoke, space.air, 2 * shift * TILE
    _keep(state, space, smoke.mask & smoke.layout.cover(cells, cells + smoke.layout.shape), step)
    kept = air.layout.cover(cells // 2, cells // 2 + air.layout.shape)
    air.activate(air.mask & kept, state.air_fields + space.air_fields)
    smoke.clear(space.smoke_fields)
    air.clear(space.air_fields)
    smoke.scroll(-2 * shift, state.smoke_fields, space.load.density)
    air.scroll(-shift, state.air_fields, space.scalar)
    state.smoke_tiles, state.air_tiles = smoke.mask, air.mask
    state.origin, state.scrolled = state.origin + cells * step.plan.cell, state.scrolled + cells


def wake_air(state: State, space: Workspace, step: Step, sources: Mask) -> None:
    """Set the air moving around the smoke and the sources' tiles, and nowhere else."""
    inside = space.smoke.layout.cover(state.window, state.window + step.plan.cells)
    state.air_tiles = coarsen(dilate(state.smoke_tiles | sources, _AIR_MARGIN) & inside)
    space.air.activate(state.air_tiles, state.air_fields + space.air_fields)


def wake_smoke(state: State, space: Workspace, step: Step, sources: Mask) -> None:
    """Activate the smoke tiles that the flow can reach during the step."""
    write(space.on, sources.astype(np.int32))
    courant = step.dt / step.plan.cell
    _mark(space.smoke.tiles, space.air.tiles, courant, space.ambient, state.velocity, state.summary.presence, space.on)
    moving = state.air_tiles.repeat(2, 0).repeat(2, 1).repeat(2, 2)
    _keep(state, space, (read(space.on) > 0) & moving, step)
    write(space.on, state.smoke_tiles.astype(np.int32))


def _keep(state: State, space: Workspace, tiles: Mask, step: Step) -> None:
    state.smoke_tiles = tiles
    lost = space.smoke.activate(tiles, state.smoke_fields + space.smoke_fields, weighed=state.load.density)
    state.ledger.escaped += lost * step.plan.cell**3


def thin_out(state: State, space: Workspace, step: Step) -> Vector:
    """Let smoke decay, and fade toward the domain's edge. Returns the sums of the load's fields."""
    survival = math.exp(-step.value(step.effect.decay) * step.dt)
    _thin_out(space.smoke.tiles, survival, _edges(state, space, step), state.load)
    before, *kept = space.smoke.sums()[: state.load.count + 1]
    if not np.isfinite(kept).all():
        raise DivergenceError(f"the solve diverged at {step.end:.4g} s. Lower the rate, power or energy.")
    state.ledger.escaped += (before - kept[0]) * step.plan.cell**3
    state.ledger.decayed += kept[0] * (1 - survival) * step.plan.cell**3
    return np.array([kept[0] * survival, *kept[1:], 0])[:3]


def _edges(state: State, space: Workspace, step: Step) -> Array:
    """For each axis and cell, the share of the load that stays. Smoke fades over the distance that it travels."""
    plan, world = step.plan, step.world
    scrolls = step.effect.domain.follow == "scroll"
    low = (step.centre + plan.offset - plan.size / 2 - state.origin) / plan.cell if scrolls else state.window
    sides = np.array([np.maximum(low, state.window), np.minimum(low, state.window) + plan.cells])
    sources = (np.array([world.bounds(name, step.end) for name in step.effect.source]) - state.origin) / plan.cell
    clearance = np.array([sources[:, 0].min(axis=0) - sides[0], sides[1] - sources[:, 1].max(axis=0)]) - 2
    bands = np.maximum(np.minimum(_EDGE * plan.cells, clearance), 1)
    if world.scene.has_ground and state.origin[2] + sides[0, 2] * plan.cell < plan.cell:
        sides[0, 2] -= bands[0, 2] + 1  # the ground is no edge
    travel = step.dt * (state.speed / 2 + scrolls * np.abs(step.source_velocity)) / plan.cell
    cells = np.arange(space.smoke.layout.shape.max()) + 0.5
    inward = np.array([1, -1])[:, None, None] * (cells - sides[..., None])
    depth = np.clip(1 - inward / bands[..., None], 0, 1 - 1e-9)
    crossed = (travel / bands + step.dt / 5)[..., None]  # still smoke fades too, within seconds
    inside = (cells > state.window[:, None]) & (cells < (state.window + plan.cells)[:, None])
    return (inside * np.exp(-(crossed * 6 * depth**2 / (1 - depth)).sum(axis=0))).astype(np.float32)


@qd.func
def _share(cell: Cell, edges: Static) -> float:
    return edges[0, cell.xyz.x] * edges[1, cell.xyz.y] * edges[2, cell.xyz.z]


@qd.func
def _weighed(cell: Cell, edges: Static, load: Static) -> Static:
    return [load[0][cell.i]] + [_share(cell, edges) * part[cell.i] for part in qd.static(load)]


@qd.func
def _thinned(cell: Cell, survival: float, edges: Static, load: Static) -> Static:
    share = _share(cell, edges)
    return [(survival if qd.static(k == 0) else 1.0) * share * load[k][cell.i] for k in qd.static(range(len(load)))]


@kernel
def _thin_out(tiles: Tiles, survival: float, edges: Array, load: Load) -> None:
    tally(tiles, qd.static(len(parts(load)) + 1), 0, _weighed, (edges, parts(load)))
    fill(tiles, parts(load), _thinned, (survival, edges, parts(load)))


@qd.func
def _reach(
    parent: Cell, fine_step: Int3, courant: float, ambient: Static, velocity: Static, presence: Static, on: Static
) -> None:
    if presence[parent.i] >= 1:
        back, ahead = Vec3(0.0), Vec3(0.0)
        for axis in qd.static(range(3)):
            wind = ambient[axis, parent.xyz.z]
            back[axis] = qd.min(0, courant * (velocity[axis][parent.i] + wind))
            ahead[axis] = qd.max(0, courant * (velocity[axis][parent.i + parent.step[axis]] + wind))
        last = Int3(on.shape[0], on.shape[1], on.shape[2]) - 1
        low = qd.max(tile_of(2 * parent.xyz + qd.cast(back - _SMOKE_MARGIN, qd.i32)), 0)
        high = qd.min(tile_of(2 * parent.xyz + 1 + qd.cast(ahead + _SMOKE_MARGIN, qd.i32)), last)
        for x in range(low.x, high.x + 1):
            for y in range(low.y, high.y + 1):
                for z in range(low.z, high.z + 1):
                    if not on[x, y, z]:
                        on[x, y, z] = 1


@kernel
def _mark(
    tiles: Tiles, air: Tiles, courant: float, ambient: Array, velocity: Components, presence: Floats, on: Array
) -> None:
    each_parent(tiles, steps(air), _reach, (courant, ambient, axes(velocity), presence, on))
