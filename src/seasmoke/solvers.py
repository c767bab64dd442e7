"""Which solver, and which view of it, each kind of plan has."""

from typing import Any, TypeAlias

from seasmoke.gas.plan import Plan
from seasmoke.gas.solver import GasSolver
from seasmoke.gas.view import GasView
from seasmoke.ocean.solver import OceanSolver
from seasmoke.ocean.view import OceanView
from seasmoke.particles.plan import Stream
from seasmoke.particles.solver import ParticleSolver
from seasmoke.particles.view import ParticleView
from seasmoke.plans import AnyPlan
from seasmoke.snow.plan import Plot
from seasmoke.snow.solver import SnowSolver
from seasmoke.snow.view import SnowView
from seasmoke.world.geometry import Geometry
from seasmoke.world.world import World

Solver: TypeAlias = GasSolver | OceanSolver | SnowSolver | ParticleSolver
_VIEWS: dict[type, Any] = {
    GasSolver: GasView,
    OceanSolver: OceanView,
    SnowSolver: SnowView,
    ParticleSolver: ParticleView,
}


def solver_for(world: World, geometry: Geometry, name: str, plan: AnyPlan, time: float, state: Any = None) -> Solver:
    if isinstance(plan, Plan):
        return GasSolver(world, geometry, name, plan, time, state)
    if isinstance(plan, Plot):
        return SnowSolver(world, geometry, name, plan, time, state)
    if isinstance(plan, Stream):
        return ParticleSolver(world, geometry, name, plan, time, state)
    return OceanSolver(world, name, plan, time, state)


def plan_of(solver: Solver) -> AnyPlan:
    if isinstance(solver, GasSolver):
        return solver.plan
    if isinstance(solver, OceanSolver):
        return solver.state.growth.ladder
    return solver.plot if isinstance(solver, SnowSolver) else solver.stream


def view_of(solver: Solver) -> Any:
    return _VIEWS[type(solver)](solver)
