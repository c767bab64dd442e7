"""Whether the sources of an effect are in the air."""

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.world.sampling import primitive_distance
from seasmoke.world.world import World

_FLUSH = 1e-6


def check_sources(world: World, name: str) -> None:
    """One that stands still must reach the air."""
    for source in world.scene.emitters[name].source:
        if not world.moves(source) and (place := _burial(world, source)):
            raise SceneError(f'"{source}" lies {place}.', f"effects.{name}.source")


def _burial(world: World, source: str) -> str:
    """Where it lies and what to do, if it is wholly covered. A mesh is a surface, and may hold it as a room does."""
    scene, corners = world.scene, world.pose(source, 0).place(world.shapes[source].corners)
    if (scene.has_ground or scene.ocean) and corners[:, 2].max() < -_FLUSH:
        return f"under the {'ground' if scene.has_ground else 'sea'}. Raise it"
    for name, item in scene.objects.items():
        if item.solid and name != source and not world.moves(name):
            shape, local = world.shapes[name], (1 + _FLUSH) * world.pose(name, 0).local(corners)
            if shape.heights is not None and (np.abs(local[:, :2]) < shape.half[:2]).all():
                if (depth := min(shape.height(x, y) - z for x, y, z in local)) > _FLUSH:
                    return f'{depth:.3g} m under the terrain "{name}". Raise it'
            elif shape.kind != "mesh" and not primitive_distance(shape, local).any():
                return f'inside a solid, "{name}". Move it, or give that solid = false'
    return ""
