"""Times ocean.toml beside Blender's ocean in the same run, and height queries beside pictures.

    python benchmarks/ocean.py [--device cpu] [--peer PYTHON SCRIPT]

The peer's Python has `bpy`. Its script prints a JSON line with `grid_256_ms`.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from timing import add_options, run_peer, timed

import seasmoke as ss

SCENE = ss.load(Path(__file__).with_name("ocean.toml"))


def figures(scene: ss.Scene, device: str) -> dict[str, dict[str, float]]:
    """A step makes the shape, the slopes and the foam. The points are scattered over 10 km."""
    sim, points = ss.Simulation(scene, device), np.random.default_rng(0).uniform(-5e3, 5e3, (1_000_000, 2))
    return {
        "step_ms": timed(lambda: sim.advance(1 / 30), 300),
        "million_heights_ms": timed(lambda: sim["sea"].height(points), 7),
        "ten_heights_ms": timed(lambda: sim["sea"].height(points[:10]), 100),
        "picture_ms": timed(lambda: sim.render((640, 360)), 11),
    }


def main() -> None:
    options = add_options(argparse.ArgumentParser(description=__doc__)).parse_args()
    scenes = {
        "ocean.toml": SCENE,
        "the default ocean": ss.Scene(effects={"sea": ss.Ocean()}),
        "three cascades of 512": SCENE.changed({"effects.sea.cascades": 3, "effects.sea.resolution": 512}),
    }
    for name, scene in scenes.items():
        print(json.dumps({"scene": name} | figures(scene, options.device)), flush=True)
    run_peer(options.peer)


if __name__ == "__main__":
    main()
