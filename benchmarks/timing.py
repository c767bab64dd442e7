"""What the benchmarks share."""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable


def timed(work: Callable[[], object], count: int) -> dict[str, float]:
    """Milliseconds, after one run that is not counted."""
    spans = []
    for _ in range(count + 1):
        start = time.perf_counter()
        work()
        spans.append(1e3 * (time.perf_counter() - start))
    return {"median": round(statistics.median(spans[1:]), 3), "mean": round(statistics.mean(spans[1:]), 3)}


def add_options(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--peer", nargs=2, metavar=("PYTHON", "SCRIPT"))
    return parser


def run_peer(command: list[str] | None, *arguments: str) -> None:
    """Prints the peer's lines of JSON."""
    if command:
        lines = subprocess.run([*command, *arguments], check=True, capture_output=True, text=True).stdout.splitlines()
        print("\n".join(line for line in lines if line.startswith("{")))
