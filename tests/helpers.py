"""Small scenes, and measures of them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import seasmoke as ss

TESTS = Path(__file__).parent


def ball(radius=0.15, position=(0, 0, 0.4), **keys):
    """A hidden source that emits throughout its volume."""
    return {"type": "sphere", "radius": radius, "position": position, "solid": False, "visible": False} | keys


def plume(vent=None, objects=None, domain=None, effect=None, **keys):
    box = {"size": [2, 2, 3], "cell": 0.0625, "offset": [0, 0, 1.1], "follow": "fixed"} | (domain or {})
    smoke = {"type": "smoke", "source": "vent", "rate": 1e-4, "power": 5e3, "domain": box} | (effect or {})
    smoke = {name: value for name, value in smoke.items() if value is not None}
    return {"objects": {"vent": vent or ball()} | (objects or {}), "effects": {"gas": smoke}} | keys


def path(start, end, seconds):
    return {"times": [0, seconds], "values": [start, end]}


def run(scene, seconds, fps=30, **options):
    sim = ss.Simulation(scene, **options)
    for _ in range(round(seconds * fps)):
        sim.advance(1 / fps)
    return sim


def coordinates(grid):
    """x, y and z of every cell's centre."""
    return grid.origin.reshape(3, 1, 1, 1) + grid.cell * np.indices(grid.values.shape[:3])


def mass(grid):
    return float(grid.values.sum(dtype=float)) * grid.cell**3


def centroid(grid):
    return (coordinates(grid) * grid.values).sum(axis=(1, 2, 3)) / grid.values.sum(dtype=float)


def assert_ledger_closes(sim):
    for name in sim.scene.gases:
        stats = sim[name].stats()
        assert mass(sim[name].density) == pytest.approx(stats["held_kg"], rel=1e-3, abs=1e-6 * stats["emitted_kg"])
        assert stats["held_kg"] + stats["escaped_kg"] + stats["decayed_kg"] == pytest.approx(stats["emitted_kg"], 1e-4)


def in_new_process(code, **environment):
    """What a program prints as JSON. It can import this module."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (TESTS, TESTS.parent)))} | environment
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def reference_data(name):
    if "SEASMOKE_REFERENCE_DATA" not in os.environ:
        pytest.skip("SEASMOKE_REFERENCE_DATA does not name the folder of reference data")
    return Path(os.environ["SEASMOKE_REFERENCE_DATA"]) / name


def ocean(wind=None, objects=None, scene=None, **keys):
    """A scene with one ocean, `sea`, that is quick to simulate. `wind` is a speed or a table."""
    wind = {} if wind is None else wind if isinstance(wind, dict) else {"speed": wind}
    sea = {"type": "ocean", "resolution": 128, "cascades": 2} | keys
    sea = {name: value for name, value in sea.items() if value is not None}
    return {"wind": wind, "objects": objects or {}, "effects": {"sea": sea}} | (scene or {})


def scattered(reach, count=100_000):
    return np.random.default_rng(0).uniform(-reach, reach, (count, 2))


def refusal(scene):
    """The message with which a scene is refused."""
    with pytest.raises(ss.SceneError) as caught:
        ss.Simulation(scene)
    return str(caught.value)


def snowy(objects=None, wind=0, scene=None, **keys):
    """A scene in which `snow` falls for an hour, 2 kg/m², in each second."""
    snow = {"type": "snow", "area": [16, 16], "cell": 0.125, "time_scale": 3600, "flakes": 200} | keys
    return {"wind": {"speed": wind}, "objects": objects or {}, "effects": {"snow": snow}} | (scene or {})


def slab(size=(4, 4, 0), position=(0, 0, 2), **keys):
    return {"type": "box", "size": size, "position": position} | keys


def assert_sound(sim):
    """Every query and pass is finite, and every ledger closes."""
    picture, points = sim.render((48, 27), passes=["linear", "motion", "temperature"]), [[0, 0, 0.1], [1e5, -1e5, 3]]
    arrays = [picture.transmittance, picture.depth.clip(max=1), *picture.passes.values(), *picture.opacity.values()]
    arrays += [[sim[name].position, sim[name].velocity] for name in sim.scene.objects]
    for name, stats in sim.stats().items():
        view, kind = sim[name], sim.scene.effects[name].type
        if kind == "ocean":
            arrays += [view.height(points), view.velocity(points), view.spectrum([0.1, 1])]
        elif kind == "snow":
            arrays += [view.positions, view.depth(points), view.transmittance(points)]
        elif kind == "particle_smoke":
            arrays += [view.positions, view.velocities, view.concentration(points)]
        else:
            arrays += [view.density.values, view.velocity.values, view.temperature.values]
        came, *went = [value for key, value in stats.items() if key.endswith("_kg")] or [0]
        assert sum(went) == pytest.approx(came, rel=2e-4, abs=1e-20), name
        arrays.append(list(stats.values()))
    assert all(np.isfinite(array).all() for array in arrays)
