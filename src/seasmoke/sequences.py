"""A run that writes frame after frame, and can be taken up again after it has been killed.

Its journal is a hidden folder beside the frames. It holds what was asked, the files of the frames that are done, a
recent checkpoint, and whatever the run keeps for its end. From the first frame that would replace a file, frames wait
there too, so that a run that fails leaves what was there. The journal goes once the run is complete.
"""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seasmoke.errors import DivergenceError, SceneError
from seasmoke.scene import Scene
from seasmoke.scene.files import difference, digests
from seasmoke.writers.files import publish, staged, staging, writing

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation

Progress = Callable[[int, int], None]
"""Called with the number of frames done and the number to do."""
SAVING = 20.0
"""Seconds between two checkpoints, at least. They also take no more than a twentieth of the time."""


@dataclass(frozen=True)
class Run:
    scene: Scene
    count: int
    fps: float
    quality: str
    device: str
    progress: Progress

    def start(self) -> "Simulation":
        from seasmoke.device import start
        from seasmoke.simulation import Simulation

        start(self.device)
        self.progress(0, self.count)
        return Simulation(self.scene, self.device, self.quality)

    def frames(self, sim: "Simulation") -> Iterator[int]:
        """Advance to each frame that is still to come. Frame n, from 1, shows time n / fps."""
        for n in range(round(sim.time * self.fps) + 1, self.count + 1):
            sim.advance(n / self.fps - sim.time)
            yield n
            self.progress(n, self.count)


class Journal:
    def __init__(self, run: Run, folder: Path, own: Path) -> None:
        self.run, self.folder, self.kept = run, folder, own / "kept"
        """`kept` is for what the run needs at its end."""
        self.files: list[Path] = []
        self._own, self._log, self._waiting = own, own / "frames.jsonl", own / "waiting"

    def play(self, write: Callable[["Simulation", int, Path], None]) -> "Simulation":
        """Have each frame that is not yet whole written into a stage. Returns the simulation at the last."""
        from seasmoke.simulation import Simulation

        done, checkpoint = self._done(), self._own / "checkpoint.zip"
        sim = Simulation.restore(checkpoint, self.run.scene, self.run.device) if checkpoint.exists() else None
        if sim is None or round(sim.time * self.run.fps) > done:
            sim = self.run.start()
        due = time.monotonic() + SAVING
        for n in self.run.frames(sim):
            if n > done:
                with self.stage() as stage:
                    write(sim, n, stage)
                    names = list(map(str, staged(stage)))
                with self._log.open("a") as log:
                    log.write(json.dumps(names) + "\n")
            if (now := time.monotonic()) > due:
                sim.save(checkpoint)
                due = time.monotonic() + max(SAVING, 20 * (time.monotonic() - now))
        return sim

    @contextmanager
    def stage(self) -> Iterator[Path]:
        with staging(self.folder, self._own) as stage:
            yield stage
            self.files += (files := [self.folder / name for name in staged(stage)])
            if self._waiting.exists() or any(map(Path.exists, files)):
                publish(stage, self._waiting)

    def close(self) -> None:
        publish(self._waiting, self.folder)
        shutil.rmtree(self._own)

    def _done(self) -> int:
        """The frames from the first whose files are all there. The log is cut to those."""
        lines = self._log.read_text().split("\n")[:-1] if self._log.exists() else []
        frames = [json.loads(line) for line in lines[: self.run.count]]
        done = next((n for n, names in enumerate(frames) if not all(map(self._has, names))), len(frames))
        self._log.write_text("".join(f"{line}\n" for line in lines[:done]))
        self.files += [self.folder / name for names in frames[:done] for name in names]
        return done

    def _has(self, name: str) -> bool:
        return (self._waiting / name).exists() or (self.folder / name).exists()


@contextmanager
def journal(run: Run, folder: Path, name: str, options: dict[str, Any], resume: bool) -> Iterator[Journal]:
    """To `resume`, the scene and the `options` must be those of any run that left a journal of this `name`."""
    own = folder / f".{name}.seasmoke"
    job = {"scene": run.scene.model_dump(mode="json", warnings=False), "files": digests(run.scene)}
    job = json.loads(json.dumps(job | {"fps": run.fps, "quality": run.quality} | options))
    with writing(folder):
        if resume and (own / "job.json").exists():
            if differs := difference(job, json.loads((own / "job.json").read_text())):
                raise SceneError(
                    f"the unfinished run there is another: {differs} differs. Start afresh, without resume.",
                    str(folder),
                )
        else:
            shutil.rmtree(own, ignore_errors=True)
            with staging(own) as stage:
                (stage / "job.json").write_text(json.dumps(job))
        (own / "kept").mkdir(exist_ok=True)
        try:
            yield (book := Journal(run, folder, own))
        except BaseException as error:
            begun = (own / "frames.jsonl").exists() and (own / "frames.jsonl").stat().st_size
            if not begun or isinstance(error, DivergenceError):  # it would diverge again
                shutil.rmtree(own)
            raise
        book.close()
