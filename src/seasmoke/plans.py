"""What each kind of effect will simulate. Planning checks a scene's files, and does not load the compiler."""

from typing import Any, TypeAlias

from seasmoke.gas.plan import Plan, plan_gas
from seasmoke.ocean.plan import Ladder, plan_sea
from seasmoke.ocean.systems import SeaState
from seasmoke.particles.plan import Stream, plan_particles
from seasmoke.scene import Ocean, ParticleSmoke, Snow
from seasmoke.scene.quality import Quality
from seasmoke.snow.plan import Plot, plan_snow
from seasmoke.world.world import World

AnyPlan: TypeAlias = Plan | Ladder | Plot | Stream


def plan_effect(world: World, name: str, time: float, quality: Quality) -> AnyPlan:
    """The plan of an effect that starts at a time [s]."""
    if isinstance(world.scene.effects[name], Ocean):
        return plan_sea(SeaState(world, name), time, quality)
    if isinstance(world.scene.effects[name], Snow):
        return plan_snow(world, name, quality)
    if isinstance(world.scene.effects[name], ParticleSmoke):
        return plan_particles(world, name, time, quality)
    return plan_gas(world, name, quality)


def describe(plan: AnyPlan) -> dict[str, Any]:
    """A plan's figures, and a line that sums them up."""
    if isinstance(plan, Ladder):
        sizes = [cascade.size for cascade in plan.cascades]
        summary = f"tiles of {', '.join(f'{size:.4g}' for size in sizes)} m, each {plan.resolution} samples wide"
        return {"resolution": plan.resolution, "tiles_m": sizes, "summary": summary}
    if isinstance(plan, Stream):
        size = (plan.reach[1] - plan.reach[0]).tolist()
        return {"reach_m": size, "summary": f"a plume of about {' x '.join(f'{side:.3g}' for side in size)} m"}
    if isinstance(plan, Plot):
        summary = f"{plan.columns[0]} x {plan.columns[1]} cells of {plan.cell.max():.3g} m"
        return {"cells": list(plan.columns), "cell_m": float(plan.cell.max()), "summary": summary}
    summary = f"{' x '.join(map(str, plan.cells))} cells of {plan.cell:.3g} m"
    return {"cells": plan.cells.tolist(), "cell_m": plan.cell, "summary": summary}
