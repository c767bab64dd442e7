"""Prints the viewer's table of docs/performance.md. The tab is a bare socket, as a browser is usually elsewhere.

python benchmarks/viewer.py [SCENE ...]
"""

import io
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

import seasmoke as ss

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import Socket

SCENES = ["torch", "match", "bombs", "windmill", "puffs", "puffs-sphere", "greenhouse", "turning-wind", "harbour"]


def seen(tab):
    return Image.open(io.BytesIO(tab.picture()))


def delay(tab, elevation):
    """From moving the sun until a picture shows it [s]."""
    before, started = np.asarray(seen(tab).resize((8, 8)), float), time.perf_counter()
    tab.set("elevation (degrees)", elevation)
    while np.abs(np.asarray(seen(tab).resize((8, 8))) - before).mean() < 6:
        pass
    return time.perf_counter() - started


print("| Scene | Frames a second | × real time | Pixels | Delay of a control |\n|---|---|---|---|---|")
for name in sys.argv[1:] or SCENES:
    ss.Simulation(name, quality="live").advance(3)  # compiles
    with ss.view(name, port=0, block=False, announce=lambda url: None) as viewer:
        tab = Socket(viewer)
        while viewer.sim.time < 1:
            tab.picture()
        start, count, started = viewer.sim.time, tab.pictures, time.perf_counter()
        while (spent := time.perf_counter() - started) < 5:
            size = seen(tab).size
        fps, pace = (tab.pictures - count) / spent, (viewer.sim.time - start) / spent
        tab.set("elevation (degrees)", 60.0)
        for _ in range(9):
            tab.picture()
        waits = [delay(tab, elevation) for elevation in (-30.0, 60.0) * 3]
        print(
            f"| `{name}` | {fps:.0f} | {pace:.2f} | {size[0]}×{size[1]} | {1e3 * statistics.median(waits):.0f} ms |",
            flush=True,
        )
