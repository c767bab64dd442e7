"""Whole commands, from the start of Python: with an empty cache, and then again."""

import re
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import command, heading, row, seconds, shown, timed
from seasmoke.scene.files import built_in


def rows(options: Namespace) -> Iterator[str]:
    yield heading("Command", "`check`, cold", "`check`, warm", "First picture, cold", "First picture, warm")
    yield row("`--help`", "", shown(timed(lambda: command("--help"))), "", "")
    for name in filter(re.compile(options.only).search, built_in()):
        with tempfile.TemporaryDirectory() as cache:
            run = partial(command, XDG_CACHE_HOME=cache)
            check = partial(run, "check", name)
            render = partial(run, "render", name, "--frames", 1, "--device", options.device, "-o", f"{cache}/a.png")
            yield row(f"`{name}`", *map(shown, [seconds(check), timed(check, 3), seconds(render), seconds(render)]))
