"""Prints the export's figures of docs/performance.md: whole runs of plume.toml, with and without writing VDB files.

python benchmarks/export.py
"""

import statistics
import tempfile
import time
from pathlib import Path

import seasmoke as ss

SCENE, FRAMES, FPS = Path(__file__).with_name("plume.toml"), 60, 30


def simulate(_):
    sim = ss.Simulation(SCENE)
    for _ in range(FRAMES):
        sim.advance(1 / FPS)


def timed(work):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        work(folder)
        return time.perf_counter() - started


WORKS = {"simulating": simulate} | {
    target: lambda folder, target=target: ss.export(SCENE, folder, "vdb", target=target, frames=FRAMES, fps=FPS)
    for target in ("blender", "houdini", "unreal")
}
rounds = [[timed(work) for work in WORKS.values()] for _ in range(4)][1:]  # the first compiles
medians = list(map(statistics.median, zip(*rounds)))
for name, seconds in zip(WORKS, medians):
    print(f"| {name} | {seconds:.2f} s | {seconds / medians[0]:.1f} |")
