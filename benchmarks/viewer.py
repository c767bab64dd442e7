"""The viewer, playing to one tab. That is a bare socket, as a browser is usually elsewhere."""

import io
import re
import statistics
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import seasmoke as ss
from benchmarks.timing import heading, row, shown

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


def rows(options: Namespace) -> Iterator[str]:
    yield heading("Scene", "Frames a second", "Pace against real time", "Pixels", "Delay")
    for name in filter(re.compile(options.only).search, SCENES):
        ss.Simulation(name, options.device, "live").advance(3)  # compiles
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
        yield row(f"`{name}`", f"{fps:.0f}", f"{pace:.2f}", "{}×{}".format(*size), shown(statistics.median(waits)))
