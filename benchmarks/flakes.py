"""Times flakes.toml beside Blender's particles in the same run.

    python benchmarks/flakes.py [--device cpu] [--peer PYTHON SCRIPT]

The peer's Python has `bpy`. Its script takes a count and a number of frames, and prints a JSON line with `frame_ms`.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from timing import add_options, run_peer, timed

import seasmoke as ss

SCENE = ss.load(Path(__file__).with_name("flakes.toml"))


def figures(flakes: int, device: str) -> dict[str, object]:
    """A step moves the flakes and lays the cover."""
    sim = ss.Simulation(SCENE.changed({"effects.snow.flakes": flakes}), device)
    points = np.random.default_rng(0).uniform([-5, -5, 0], [5, 5, 3], (1_000_000, 3))
    return {
        "flakes": flakes,
        "step_ms": timed(lambda: sim.advance(1 / 30), 60),
        "million_depths_ms": timed(lambda: sim["snow"].depth(points), 5),
        "picture_ms": timed(lambda: sim.render((640, 360)), 7),
    }


if __name__ == "__main__":
    options = add_options(argparse.ArgumentParser(description=__doc__)).parse_args()
    for flakes in (10_000, 1_000_000, 10_000_000):
        print(json.dumps(figures(flakes, options.device)), flush=True)
    run_peer(options.peer, "1000000", "30")
