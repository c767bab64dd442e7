"""Times plume.toml, in a box of eight times the volume too, and beside Mantaflow in the same run.

    python benchmarks/plume.py [--peer BLENDER_SCRIPT]

The script runs in `blender`, takes a cache folder and `--frames`, and prints a JSON line with `frame_ms`.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import seasmoke as ss

SCENE = Path(__file__).with_name("plume.toml")


def frame_ms(scene: ss.Scene) -> dict[str, float]:
    """Frames 10 to 60, in the second of two runs."""
    for _ in range(2):
        sim, spans = ss.Simulation(scene, device="cpu"), []
        for _ in range(60):
            start = time.perf_counter()
            sim.advance(1 / 30)
            spans.append(1e3 * (time.perf_counter() - start))
    return {"median": statistics.median(spans[9:]), "mean": statistics.mean(spans[9:])}


def first_picture_s(scene: str, cache: str) -> float:
    """A whole `seasmoke render` of one frame."""
    command = [sys.executable, "-m", "seasmoke", "render", scene, "--frames", "1", "-o", f"{cache}/first.png"]
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | {"XDG_CACHE_HOME": cache}, check=True, capture_output=True)
    return time.perf_counter() - start


def mantaflow(script: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as cache:
        command = ["blender", "-b", "--factory-startup", "-P", str(script), "--", cache, "--frames", "60"]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return json.loads(next(line for line in lines if line.startswith("{")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path)
    peer = parser.parse_args().peer
    scene = ss.load(SCENE)
    larger = scene.changed({"effects.plume.domain.size": [4, 4, 8], "effects.plume.domain.offset": [0, 0, 3.5]})
    figures = {"frame_ms": frame_ms(scene), "eight_times_the_volume_ms": frame_ms(larger)}
    if peer:
        figures["mantaflow"] = mantaflow(peer)
    for name in (str(SCENE), "torch"):
        with tempfile.TemporaryDirectory() as cache:
            figures[f"first_picture_s {Path(name).stem}"] = {
                heat: first_picture_s(name, cache) for heat in ("cold", "warm")
            }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
