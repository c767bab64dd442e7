"""Whether the sources of an effect are in the air."""

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.scene.values import Vector
from seasmoke.world.sampling import primitive_distance
from seasmoke.world.world import World

_FLUSH = 1e-6


def check_sources(world: World, name: str) -> None:
    """One that stands still must reach the air."""
    for source in world.scene.emitters[name].source:
        if not world.moves(source) and (place := _burial(world, source)):
            raise SceneError(f'"{source}" lies {place}.', f"effects.{name}.source")


def unburied(world: World, places: Vector, time: float) -> Vector:
    """Places that are under the ground or a terrain, mirrored in it."""
    places = np.c_[places[:, :2], np.abs(places[:, 2])] if world.scene.has_ground else places
    for name, item in world.scene.objects.items():
        if item.solid and (shape := world.shapes[name]).heights is not None:
            local = (pose := world.pose(name, time)).local(places)
            over = (np.abs(local[:, :2]) < shape.half[:2]).all(axis=1)
            places = places + np.outer(2 * over * np.maximum(shape.height(local) - local[:, 2], 0), pose.matrix[:, 2])
    return places


def _burial(world: World, source: str) -> str:
    """Where it lies and what to do, if it is wholly covered. A mesh is a surface, and may hold it as a room does."""
    scene, corners = world.scene, world.pose(source, 0).place(world.shapes[source].corners)
    if (scene.has_ground or scene.ocean) and corners[:, 2].max() < -_FLUSH:
        return f"under the {'ground' if scene.has_ground else 'sea'}. Raise it"
    for name, item in scene.objects.items():
        if item.solid and name != source and not world.moves(name):
            shape, local = world.shapes[name], (1 + _FLUSH) * world.pose(name, 0).local(corners)
            if shape.heights is not None and (np.abs(local[:, :2]) < shape.half[:2]).all():
                if (depth := (shape.height(local) - local[:, 2]).min()) > _FLUSH:
                    return f'{depth:.3g} m under the terrain "{name}". Raise it'
            elif shape.kind != "mesh" and not primitive_distance(shape, local).any():
                return f'inside a solid, "{name}". Move it, or give that solid = false'
    return ""
