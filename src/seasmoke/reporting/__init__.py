"""What `report` records of each kind of effect, and the files that it writes.

A name has no dot, so no file of one effect can be taken for another's.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seasmoke.reporting.fire import FireRecorder
from seasmoke.reporting.ledger import Recorder
from seasmoke.reporting.particles import ParticleRecorder
from seasmoke.reporting.sea import SeaRecorder
from seasmoke.reporting.snow import SnowRecorder
from seasmoke.scene import Ocean, Scene
from seasmoke.world.weather import Elements
from seasmoke.writers.files import file_stem

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation

_RECORDERS = {"fire": FireRecorder, "ocean": SeaRecorder, "snow": SnowRecorder, "particle_smoke": ParticleRecorder}


def runs(scene: Scene, frames: int, fps: float) -> list[tuple[Scene, list[str], list[float]]]:
    """The scenes to simulate, each with the effects that it reports and the times of their rows.

    With a weather file, the snow runs alone and a second for each row, so that nothing else has to last a winter.
    """
    names, times = list(scene.effects), [n / fps for n in range(frames + 1)]
    if scene.snow is None:
        return [(scene, names, times)]
    key, climate = f"effects.{scene.snow}", Elements(scene).climate
    scene = scene.changed({f"{key}.flakes": 0})
    if climate is None:
        return [(scene, names, times)]
    others = [name for name in names if name != scene.snow]
    alone: dict[str, Any] = {f"effects.{name}": None for name in scene.emitters} | {
        f"{key}.time_scale": climate.step,
        "warmup": 0,
    }
    if scene.ocean:  # it only takes the snow that falls on it
        alone |= {f"effects.{scene.ocean}": Ocean(hs=0, resolution=64, cascades=1)}
    winter: tuple[Scene, list[str], list[float]] = (
        scene.changed(alone),
        [str(scene.snow)],
        list(map(float, range(round(climate.duration / climate.step) + 1))),
    )
    return [(scene, others, times)] * bool(others) + [winter]


def write(
    folder: Path, simulation: "Simulation", names: list[str], times: list[float], tick: Callable[[], None]
) -> None:
    """Run the simulation through these times, and write these effects' files."""
    kinds = {name: _RECORDERS.get(simulation.scene.effects[name].type, Recorder) for name in names}
    recorders = [kind(simulation, name, times) for name, kind in kinds.items()]
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    for time in times:
        simulation.advance(max(time - simulation.time, 0))
        for recorder in recorders:
            rows[recorder.name].append({"time": time} | recorder.view.stats() | recorder.record(time))
        tick()
    for recorder, own in zip(recorders, rows.values()):
        recorder.write(folder / file_stem(recorder.name), {key: [row[key] for row in own] for key in own[0]})
