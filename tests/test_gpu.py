"""The GPU code path against the CPU's. Set SEASMOKE_TEST_GPU=1 where there is a GPU, or a software Vulkan driver."""

import os

import numpy as np
import pytest
from helpers import ball, centroid, in_new_process, mass, ocean, path, plume, run, scattered, slab, snowy

from seasmoke.scene import built_in

pytestmark = pytest.mark.skipif("SEASMOKE_TEST_GPU" not in os.environ, reason="SEASMOKE_TEST_GPU is not set")


def measure(device):
    """Smoke that scrolls past a spinning mesh, and a carried fire."""
    stone = {"type": "mesh", "file": built_in()["campfire"].with_name("stone.obj"), "scale": 0.4, "spin": 200}
    small = {"size": [1.5, 1.5, 2], "cell": 0.08, "offset": [0, 0, 0.6]}
    vent = ball(position=path([0, 0, 0.4], [-2, 0, 0.4], 1))
    fire = {"type": "fire", "rate": None, "power": 60e3, "drag": 1, "soot_yield": 0.05}
    scenes = [
        plume(vent, {"stone": stone | {"position": [-0.3, 0, 0.6]}}, small | {"follow": "scroll"}, wind={"speed": 1}),
        plume(vent | {"solid": True, "visible": True}, domain=small | {"follow": "carry"}, effect=fire),
    ]
    results = []
    for scene in scenes:
        sim = run(scene, 0.3, device=device)
        gas, picture = sim["gas"], sim.render((48, 32))
        results.append(
            {
                "device": sim.device,
                "totals": [mass(gas.density), mass(gas.flame), float(np.abs(gas.velocity.values).max())],
                "centroid": centroid(gas.density).tolist(),
                "rgb": picture.rgb.tolist(),
                "transmittance": picture.transmittance.tolist(),
            }
        )
    return results


def test_the_gpu_agrees_with_the_cpu():
    code = "import json, test_gpu; print(json.dumps(test_gpu.measure({!r})))"
    for cpu, gpu in zip(in_new_process(code.format("cpu")), in_new_process(code.format("gpu"))):
        assert cpu["device"] == "cpu" != gpu["device"]
        assert gpu["totals"] == pytest.approx(cpu["totals"], rel=1e-3)
        assert gpu["centroid"] == pytest.approx(cpu["centroid"], abs=2e-4)
        assert np.abs(np.subtract(gpu["transmittance"], cpu["transmittance"])).max() < 0.005
        assert np.abs(np.subtract(gpu["rgb"], cpu["rgb"])).mean() < 0.3


def measure_sea(device):
    raft = {"type": "box", "size": [3, 2, 1], "floats": True, "position": path([0, 0, 0], [3, 0, 0], 1)}
    camera = {"position": [0, -12, 6], "look_at": [0, 0, 0]}
    sim = run(ocean(14, {"raft": raft}, {"camera": camera}, depth=30, resolution=128), 1, 10, device=device)
    points, picture = np.c_[scattered(1e5, 500), np.full(500, -2)], sim.render((48, 32))
    found = [sim["sea"].height(points), sim["sea"].velocity(points), sim["raft"].rotation, picture.depth, picture.rgb]
    return [*(values.tolist() for values in found), sim.stats()["sea"]["whitecap_fraction"]]


def test_the_gpu_has_the_same_sea():
    code = "import json, test_gpu; print(json.dumps(test_gpu.measure_sea({!r})))"
    results = zip(in_new_process(code.format("cpu")), in_new_process(code.format("gpu")))
    height, velocity, rotation, depth, rgb, foam = (np.abs(np.subtract(cpu, gpu)) for cpu, gpu in results)
    assert max(height.max(), velocity.max(), foam) < 1e-3
    assert rotation.max() < 0.01
    assert depth.mean() < 0.03
    assert rgb.mean() < 2


def measure_snow(device):
    objects = {
        "wall": slab([0.3, 3, 1], [0, 0, 0.5]),
        "roof": slab([2, 2, 0], [2, 0, 1.5], rotation=[45, 0, 0], light_transmittance=0.5),
    }
    sim = run(snowy(objects, 12, area=[8, 8], cell=0.25, initial_depth=0.1), 1, 5, device=device)
    picture = sim.render((48, 32), {"position": [-3, -8, 4], "look_at": [0, 0, 0]})
    found = [sim["snow"].depth(scattered(4, 500)), sim["snow"].positions, picture.rgb]
    return [*(values.tolist() for values in found), list(sim.stats()["snow"].values())]


def test_the_gpu_has_the_same_snow():
    code = "import json, test_gpu; print(json.dumps(test_gpu.measure_snow({!r})))"
    (*cpu, cpu_stats), (*gpu, gpu_stats) = (in_new_process(code.format(device)) for device in ("cpu", "gpu"))
    depth, flakes, rgb = (np.abs(np.subtract(one, other)) for one, other in zip(cpu, gpu))
    assert gpu_stats == pytest.approx(cpu_stats, rel=2e-3, abs=1e-3)
    assert depth.mean() < 1e-3
    assert np.median(flakes) < 1e-3
    assert rgb.mean() < 1


def measure_particles(device):
    smoke = {"type": "particle_smoke", "source": "vent", "power": 3e3, "particles_per_second": 2000, "coalesce": True}
    objects = {"vent": ball(), "ball": {"type": "sphere", "radius": 0.3, "position": [0.2, 0, 1]}}
    scene = {"wind": {"speed": 1}, "objects": objects, "effects": {"smoke": smoke | {"collision_radius": 0.01}}}
    sim = run(scene, 0.5, device=device)
    place, stats, picture = sim["smoke"].positions, sim.stats()["smoke"], sim.render((48, 32))
    figures = [stats["count"], stats["held_kg"], *place.std(axis=0), sim["smoke"].concentration([0.1, 0, 0.5])]
    return list(map(float, [*figures, picture.rgb.mean(), picture.opacity["smoke"].mean()]))


def test_the_gpu_has_the_same_particles():
    code = "import json, test_gpu; print(json.dumps(test_gpu.measure_particles({!r})))"
    (*cpu, cpu_opacity), (*gpu, gpu_opacity) = (in_new_process(code.format(device)) for device in ("cpu", "gpu"))
    assert gpu == pytest.approx(cpu, rel=0.03)
    assert gpu_opacity == pytest.approx(cpu_opacity, rel=0.25)  # Mesa 22 loses atomic adds; see docs/architecture.md


def test_auto_never_picks_vulkan():
    assert in_new_process("import json, seasmoke; print(json.dumps(seasmoke.Simulation({}).device))") != "vulkan"
