"""Whole commands, from the start of Python: with an empty cache, and then again."""

import re
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import command, heading, row, seconds, shown, timed
from seasmoke.scene.files import built_in


def rows(options: Namespace) -> Iterator[str]:
    yield heading("Scene", "`check`", "First picture", "`check`, cold", "First picture, cold")
    yield row("`--help`", shown(timed(lambda: command("--help"))), "", "", "")
    for name in filter(re.compile(options.only).search, built_in()):
        with tempfile.TemporaryDirectory() as folder:
            run = partial(command, XDG_CACHE_HOME=folder)
            check = partial(run, "check", name)
            render = partial(run, "render", name, "--frames", 1, "--device", options.device, "-o", f"{folder}/a.png")
            cold = [shown(seconds(work)) for work in (check, render)]
            yield row(f"`{name}`", shown(timed(check, 3)), shown(seconds(render)), *cold)
