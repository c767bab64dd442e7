"""The particle paper's two tables: the search for neighbours alone."""

from argparse import Namespace
from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist

from benchmarks.timing import heading, row, shown, timed
from seasmoke import device
from seasmoke.numerics.particles import PASSIVE
from seasmoke.particles.collisions import Collider

COUNTS, BUCKETS = (70, 350, 2000, 10_000), (32, 256, 2048, 16_384, 131_072)


def radius(count: int) -> float:
    """At which each of this many particles in a unit cube touches about five others."""
    return 0.0053 * (1e6 / count) ** (1 / 3)


def hashed(count: int, buckets: int | None = None) -> str:
    rows = np.zeros((count, PASSIVE))
    rows[:, :3] = np.random.default_rng(0).random((count, 3))
    collider, table, spare = Collider(), device.upload(rows), device.zeros(rows.shape)
    return shown(timed(lambda: device.read(collider.touching(table, count, radius(count), 1, spare, buckets))))


def all_pairs(count: int) -> str:
    places = np.random.default_rng(0).random((count, 3))
    return shown(timed(lambda: (pdist(places, "sqeuclidean") < 4 * radius(count) ** 2).sum()))


def rows(options: Namespace) -> Iterator[str]:
    device.start(options.device)
    yield heading("Particles", *map("{:,}".format, COUNTS))
    yield row("Hash", *map(hashed, COUNTS))
    yield row("All pairs, by SciPy", *map(all_pairs, COUNTS))
    yield "\n" + heading("Cells, for 10,000 particles", *map("{:,}".format, BUCKETS))
    yield row("Hash", *(hashed(10_000, buckets) for buckets in BUCKETS))
