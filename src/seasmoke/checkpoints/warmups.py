"""Warm-ups that took long are kept as checkpoints, so the same scene starts at once the next time."""

import dataclasses
import itertools
import json
import time
from collections.abc import Callable

import numpy as np

from seasmoke.caching import entry, keep, recall
from seasmoke.checkpoints import Checkpoint, read_checkpoint, write_checkpoint
from seasmoke.device import qd
from seasmoke.scene import Scene
from seasmoke.scene.files import digests

WORTH_KEEPING = 0.3  # s
_MOST = 4  # that one process keeps; one that makes more is drawing samples, which do not come again
_kept = itertools.count()


def warmed_up(scene: Scene, quality: str, device: str, warm_up: Callable[[], Checkpoint]) -> Checkpoint:
    """What `warm_up` gives, or has given for this scene seen by any camera."""
    asked = [scene.given() | {"camera": None}, digests(scene), quality, device, qd.__version__, np.__version__]
    path = entry(json.dumps(asked, default=str).encode())
    if saved := recall(path, lambda file: read_checkpoint(file, None, "auto")):
        return dataclasses.replace(saved, first=scene, scene=scene)
    started, made = time.monotonic(), warm_up()
    if time.monotonic() - started > WORTH_KEEPING and next(_kept) < _MOST:
        keep(path, lambda file: write_checkpoint(file, made))
    return made
