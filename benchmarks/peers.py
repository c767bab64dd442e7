"""The scenes in `scenes/`, each just before its peer.

The peers' scripts are not included. Each prints a line of JSON. `blender_smoke.py` runs in the program `blender`,
`neighbours.py` with Warp, and the others with `bpy`.
"""

import json
import statistics
import subprocess
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import seasmoke as ss
from benchmarks.timing import heading, row, scene, seconds, shown


def frames(name: str, device: str, first: int, last: int, moving: bool | None = None) -> float:
    """The median over these frames, in the second of two runs: of a step or, with a camera, of a 640×360 picture."""
    for _ in range(2):
        sim, spans = ss.Simulation(scene(name), device), []
        for n in range(last):
            spans.append(seconds(lambda sim=sim: sim.advance(1 / 30)))
            if moving is not None:
                camera = sim.scene.camera.given() | ({"roll": 1e-3 * n} if moving else {})
                spans[-1] = seconds(lambda sim=sim, camera=camera: sim.render((640, 360), camera))
    return statistics.median(spans[first - 1 :])


def rows(options: Namespace) -> Iterator[str]:
    def peer(program: list[str], script: str, *arguments: object) -> dict[str, Any]:
        line = [*program, options.peers / script, *arguments]
        lines = subprocess.run(list(map(str, line)), check=True, capture_output=True, text=True).stdout.splitlines()
        return json.loads(next(line for line in lines if line.startswith("{")))

    def warp() -> float:
        found = peer([options.warp], "neighbours.py")["1000000"]
        return min(one["build_ms"] + one["query_ms"] for name, one in found.items() if name.startswith("warp"))

    def mantaflow() -> float:
        blender = ["blender", "-b", "--factory-startup", "-P"]
        return peer(blender, "blender_smoke.py", "--", cache, "--frames", 60)["frame_ms"]

    def cycles() -> float:
        return peer([options.bpy], "blender_cycles.py", max(Path(cache).rglob("*.vdb")), f"{cache}/a.png")["spp_4_ms"]

    def ocean() -> float:
        return peer([options.bpy], "blender_ocean.py")["grid_256_ms"]["spectral_only_foam_normals"]

    def particles() -> float:
        return peer([options.bpy], "blender_particles.py", 1_000_000, 30)["frame_ms"]

    works = {
        "`plume.toml`, a step": (("plume", 10, 60), "Mantaflow", mantaflow),
        "`plume.toml`, a 640×360 picture": (("plume", 10, 60, False), "Cycles, 4 samples", cycles),
        "The same, as the camera moves": (("plume", 10, 60, True), "Cycles, 4 samples", cycles),
        "`ocean.toml`, a step": (("ocean", 1, 300), "Blender's ocean", ocean),
        "`flakes.toml`, a step": (("flakes", 1, 30), "Blender's particles", particles),
        "`collisions.toml`, a step": (("collisions", 1, 10), "Warp's search alone", warp),
    }
    yield heading("Work", "seasmoke", "Peer", "Its time", "Ratio")
    with tempfile.TemporaryDirectory() as cache:
        for work, ((name, *span), rival, theirs) in works.items():
            ours = frames(name, options.device, *span)
            other = theirs() / 1e3 if options.peers else None
            yield row(work, shown(ours), rival, *([shown(other), f"{other / ours:.3g}×"] if other else ["", ""]))
