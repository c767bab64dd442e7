"""Warm-ups that took long are kept as checkpoints, so the same scene starts at once the next time."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from seasmoke.caching import remembered
from seasmoke.checkpoints import Checkpoint, read_checkpoint, write_checkpoint
from seasmoke.device import qd
from seasmoke.scene import Scene
from seasmoke.scene.files import digests

WORTH_KEEPING = 0.3  # s


def warmed_up(scene: Scene, quality: str, device: str, warm_up: Callable[[], Checkpoint]) -> Checkpoint:
    """What `warm_up` gives, or has given for this scene seen by any camera."""
    asked = [scene.given() | {"camera": None}, digests(scene), quality, device, qd.__version__, np.__version__]
    key, load = json.dumps(asked, default=str).encode(), partial(read_checkpoint, expected=None, device="auto")
    return replace(remembered(key, warm_up, load, write_checkpoint, WORTH_KEEPING), first=scene, scene=scene)
