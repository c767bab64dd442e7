"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import seasmoke as ss


def scene(name: str) -> ss.Scene:
    return ss.load(Path(__file__).with_name("scenes") / f"{name}.toml")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def timed(work: Callable[[], object], most: int = 30, budget: float = 2.0) -> float:
    """The median [s] of as many runs as fit the budget [s], after one that is not counted."""
    work()
    spans = [seconds(work)]
    while len(spans) < most and sum(spans) < budget:
        spans.append(seconds(work))
    return statistics.median(spans)


def command(*arguments: object, **variables: str) -> None:
    """A whole `seasmoke` command, with these variables in its environment."""
    line = [sys.executable, "-m", "seasmoke", *map(str, arguments)]
    subprocess.run(line, env=os.environ | variables, check=True, capture_output=True)


def shown(span: float) -> str:
    value, unit = (span, "s") if span >= 0.9995 else (1e3 * span, "ms")
    return f"{value:.2g} {unit}" if value < 9.95 else f"{value:.0f} {unit}"


def row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def heading(*cells: str) -> str:
    return f"{row(*cells)}\n{'|---' * len(cells)}|"
