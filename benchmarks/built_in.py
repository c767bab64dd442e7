"""A frame of each built-in scene, as `seasmoke bench SCENE --frames 12` times it."""

import re
from argparse import Namespace
from collections.abc import Iterator

from benchmarks.timing import heading, row, shown
from seasmoke import api
from seasmoke.scene.files import built_in


def rows(options: Namespace) -> Iterator[str]:
    yield heading("Scene", "Simulate, draft", "Render, draft", "Simulate, standard", "Render, standard")
    for name in filter(re.compile(options.only).search, built_in()):
        runs = [api.bench(name, frames=12, quality=level, device=options.device) for level in ("draft", "standard")]
        yield row(f"`{name}`", *(shown(run[key] / 1e3) for run in runs for key in ("simulate_ms", "render_ms")))
