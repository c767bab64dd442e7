"""Labelled data sets, made on this machine or on a Dask cluster."""

import itertools
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from seasmoke.batches.dataset import MANIFEST, DataSet
from seasmoke.batches.samples import make_sample
from seasmoke.batches.sweep import Plan, read_sweep
from seasmoke.errors import SceneError
from seasmoke.scene.files import path_of
from seasmoke.sequences import Progress

Made = Iterator[tuple[int, dict[str, bytes] | str]]
_PATIENCE = 10  # s, for a scheduler to answer


def batch(
    sweep: Mapping[str, Any] | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    scheduler: str | None = None,
    device: str = "auto",
    progress: Progress = lambda done, total: None,
) -> dict[str, Any]:
    """Make the samples that the folder lacks. Returns how many were `made` and `kept`, and why any `failed`."""
    plan = read_sweep(sweep if isinstance(sweep, Mapping) else path_of(sweep))
    data, total = DataSet(path_of(folder), plan), plan.sweep.samples
    missing, failed = [n for n in range(1, total + 1) if data.record(n) is None], {}
    if missing:
        progress(total - len(missing), total)
        made = _on_cluster(plan, missing, device, scheduler) if scheduler else _here(plan, missing, device)
        for done, (number, files) in enumerate(made, total - len(missing) + 1):
            if isinstance(files, str):
                failed[number] = files
            else:
                data.add(number, files)
            progress(done, total)
    data.describe(failed)
    counts = {"made": len(missing) - len(failed), "kept": total - len(missing)}
    return {"manifest": str(Path(folder) / MANIFEST), **counts, "failed": dict(sorted(failed.items()))}


def _here(plan: Plan, numbers: list[int], device: str) -> Made:
    from seasmoke.device import start

    start(device)
    return ((number, make_sample(plan, plan.sample(number), device)) for number in numbers)


def _on_cluster(plan: Plan, numbers: list[int], device: str, scheduler: str) -> Made:
    """Files come back through the scheduler's network. Only a few for each worker are ever waiting."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise SceneError('needs Dask. Install seasmoke with its extra "cluster".', "scheduler") from None
    try:
        client = Client(scheduler, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SceneError(f"none answers at {scheduler} ({error}).", "scheduler") from None
    with client:
        waiting, running = iter(numbers), as_completed(loop=client.loop)
        tasks: dict[Any, int] = {}
        while True:
            for number in itertools.islice(waiting, max(2 * len(client.nthreads()) + 1 - len(tasks), 0)):
                running.add(
                    future := client.submit(
                        make_sample, replace(plan, rows=[]), plan.sample(number), device, pure=False
                    )
                )
                tasks[future.key] = number
            if not tasks:
                return
            future = next(running)
            try:
                files = future.result()
            except Exception as error:  # such as that it has killed each worker that tried it
                files = f"{type(error).__name__}: {error}"
            yield tasks.pop(future.key), files
