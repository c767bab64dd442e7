"""Two threads against one, and ten times the size. Each figure is from a process of its own."""

import json
import os
import re
import resource
import statistics
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator

import seasmoke as ss
from benchmarks.hashing import radius
from benchmarks.timing import heading, row, scene, seconds

Work = tuple[Callable[[], object], int]
"""A step, and how often to time it."""


def _steps(sim: ss.Simulation, skipped: float, count: int, step: float = 1 / 30) -> Work:
    sim.advance(skipped)
    return lambda: sim.advance(step), count


def _cells(times: float, device: str) -> Work:
    """The same plume in finer cells, by steps that are shorter in proportion."""
    finer = times ** (1 / 3)
    sim = ss.Simulation(scene("plume").changed({"effects.plume.domain.cell": 0.03125 / finer}), device)
    return _steps(sim, 1.5, 15, 1 / 30 / finer)


def _waves(times: float, device: str) -> Work:
    changes = {"effects.sea.resolution": 512, "effects.sea.cascades": 3} if times > 1 else {}
    return _steps(ss.Simulation(scene("ocean").changed(changes), device), 0.1, 900)


def _flakes(times: float, device: str) -> Work:
    return _steps(ss.Simulation(scene("flakes").changed({"effects.snow.flakes": round(1e6 * times)}), device), 0.1, 15)


def _particles(times: float, device: str) -> Work:
    count = round(2e5 * times)
    changes = {"effects.puffs.burst": count, "effects.puffs.collision_radius": radius(count)}
    return _steps(ss.Simulation(scene("collisions").changed(changes), device), 1 / 30, 5)


def _pixels(times: float, device: str, name: str = "") -> Work:
    sim, size = ss.Simulation(name or scene("plume"), device), (round(640 * times**0.5), round(360 * times**0.5))
    sim.advance(1)
    sim.render(size)
    return lambda: sim.render(size), 3 if name else 15


WORKS = {
    "Cells of `plume.toml`": _cells,
    "Samples of `ocean.toml` (12 times)": _waves,
    "Flakes, from a million": _flakes,
    "Colliding particles, from 200,000": _particles,
    "Pixels of `plume.toml`": _pixels,
    "Pixels of `harbour`": lambda times, device: _pixels(times, device, "harbour"),
}


def _measured(name: str, times: float, device: str, threads: int = 0) -> list[float]:
    """The median step [s], and the process's greatest memory [bytes]: the least of three runs."""
    variables = os.environ | ({"QD_CPU_MAX_NUM_THREADS": str(threads)} if threads else {})
    line = [sys.executable, "-m", "benchmarks.scaling", name, str(times), device]
    runs = [json.loads(subprocess.run(line, env=variables, check=True, capture_output=True).stdout) for _ in range(3)]
    return list(map(min, zip(*runs)))


def rows(options: Namespace) -> Iterator[str]:
    yield heading("Work", "Two threads over one", "Ten times as many: time", "Memory", "Two threads over one there")
    for name in filter(re.compile(options.only).search, WORKS):
        (small, large), (one, ones) = (
            [_measured(name, times, options.device, threads) for times in (1, 10)] for threads in (2, 1)
        )
        memory = f"{large[1] / small[1]:.1f}× ({large[1] / 1e6:.0f} MB)"
        yield row(
            name, f"{one[0] / small[0]:.2f}×", f"{large[0] / small[0]:.1f}×", memory, f"{ones[0] / large[0]:.2f}×"
        )


if __name__ == "__main__":
    step, count = WORKS[sys.argv[1]](float(sys.argv[2]), sys.argv[3])
    span = statistics.median(seconds(step) for _ in range(count))
    print(json.dumps([span, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss]))
