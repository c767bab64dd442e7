"""Times collisions.toml beside Warp's search in the same run, and repeats the particle paper's two tables.

    python benchmarks/collisions.py [--device cpu] [--peer PYTHON SCRIPT]

The peer's Python has Warp and SciPy. Its script prints a JSON line.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist
from timing import add_options, run_peer, timed

import seasmoke as ss
from seasmoke import device
from seasmoke.numerics.particles import COLUMNS
from seasmoke.particles.collisions import Collider

SCENE = ss.load(Path(__file__).with_name("collisions.toml"))


def radius(count: int) -> float:
    """At which each of this many particles in a unit cube touches about five others."""
    return 0.0053 * (1e6 / count) ** (1 / 3)


def step_ms(count: int, on: str) -> dict[str, float]:
    """Of frames 2 to 10, once the kernels are loaded."""
    scene = SCENE.changed({"effects.puffs.burst": count, "effects.puffs.collision_radius": radius(count)})
    sim = ss.Simulation(scene, on)
    return timed(lambda: sim.advance(1 / 30), 9)


def search_ms(count: int, buckets: int | None = None) -> dict[str, float]:
    """The hash and the search alone; and SciPy's distances of all pairs, where they fit in memory."""
    rows = np.zeros((count, COLUMNS))
    rows[:, :3] = np.random.default_rng(0).random((count, 3))
    collider, table, spare = Collider(), device.upload(rows), device.zeros(rows.shape)
    figures = {"hash": timed(lambda: device.read(collider.search(table, count, radius(count), 1, spare, buckets)), 9)}
    if buckets is None:
        figures["all_pairs"] = timed(lambda: (pdist(rows[:, :3], "sqeuclidean") < 4 * radius(count) ** 2).sum(), 3)
    return {name: spans["median"] for name, spans in figures.items()}


if __name__ == "__main__":
    options = add_options(argparse.ArgumentParser(description=__doc__)).parse_args()
    for count in (10_000, 100_000, 1_000_000):
        print(json.dumps({"particles": count, "step_ms": step_ms(count, options.device)}), flush=True)
    for count in (70, 350, 2000, 10_000):
        print(json.dumps({"particles": count, "search_ms": search_ms(count)}), flush=True)
    for buckets in (32, 256, 2048, 16_384, 131_072):
        print(json.dumps({"particles": 10_000, "cells": buckets, "search_ms": search_ms(10_000, buckets)}), flush=True)
    run_peer(options.peer)
