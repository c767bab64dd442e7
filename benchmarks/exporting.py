"""Whole runs of `plume.toml`, with and without writing VDB files."""

import statistics
import tempfile
from argparse import Namespace
from collections.abc import Iterator

import seasmoke as ss
from benchmarks.timing import heading, row, scene, seconds, shown

FRAMES = 60


def run(target: str | None, device: str) -> float:
    def simulate() -> None:
        sim = ss.Simulation(scene("plume"), device)
        for _ in range(FRAMES):
            sim.advance(1 / 30)

    with tempfile.TemporaryDirectory() as folder:
        options = {"target": target, "frames": FRAMES, "device": device}
        return seconds((lambda: ss.export(scene("plume"), folder, **options)) if target else simulate)


def rows(options: Namespace) -> Iterator[str]:
    targets = {"Simulating alone": None, "For Blender": "blender", "For Houdini": "houdini", "For Unreal": "unreal"}
    rounds = [[run(target, options.device) for target in targets.values()] for _ in range(4)][1:]  # the first compiles
    medians = list(map(statistics.median, zip(*rounds)))
    yield heading("Work", "Time", "Over simulating")
    for name, span in zip(targets, medians):
        yield row(name, shown(span), f"{span / medians[0]:.1f}×")
