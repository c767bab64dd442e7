"""One sample's files, made wherever it runs."""

import io
import json
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.batches.sweep import FILES, Plan, Sample
from seasmoke.errors import SceneError
from seasmoke.scene import to_toml
from seasmoke.scene.quality import PASSES
from seasmoke.writers.files import check_stems, file_stem
from seasmoke.writers.pictures import write_png

RECORD = "sample.json"
_ONE_AT_A_TIME = threading.Lock()  # a sample takes all of a worker's cores, or its GPU


def make_sample(plan: Plan, sample: Sample, device: str) -> dict[str, bytes] | str:
    """Its files by name, or why it failed."""
    with _ONE_AT_A_TIME:
        try:
            return _files(plan, sample, device)
        except SceneError as error:
            return str(error)
        except Exception as error:  # nothing that befalls one sample may stop the others
            return f"{type(error).__name__}: {error}"


def _files(plan: Plan, sample: Sample, device: str) -> dict[str, bytes]:
    """An empty sample is simulated too, so that no choice of camera, sun or exposure gives it away."""
    from seasmoke.simulation import Simulation

    sweep, scene = plan.sweep, plan.scene_of(sample)
    check_stems(scene.effects)
    sim = Simulation(scene, device, sweep.quality)
    sim.advance(sample.values.get("seconds", scene.duration if sweep.seconds is None else sweep.seconds))
    photograph = [plan.folder / str(sample.values[name]) if name in sample.values else None for name in FILES]
    passes, match = set(PASSES) & set(sweep.outputs), sweep.match and photograph[0] is not None
    picture = sim.render(sweep.size, None, *photograph, passes=passes, match=match, effects=not sample.empty)
    arrays = {"depth": picture.depth, "transmittance": picture.transmittance} | picture.passes
    arrays = {name: values for name, values in arrays.items() if name in sweep.outputs} | {"rgb": picture.rgb}
    effects = {}
    for name, effect in scene.effects.items():
        opacity = picture.opacity.get(name, np.zeros_like(picture.depth))
        mask = opacity > sweep.threshold
        own: dict[str, Any] = {"opacity": opacity, "mask": 255 * mask.astype(np.uint8)}
        arrays |= {f"{kind}_{file_stem(name)}": values for kind, values in own.items() if kind in sweep.outputs}
        box = picture.box(name, sweep.threshold) if mask.any() else None
        effects[name] = {"type": effect.type, "box": box, "area": int(mask.sum()), "runs": _runs(mask)}
    files = dict(_encoded(name, values) for name, values in arrays.items()) | {"scene.toml": to_toml(scene).encode()}
    record = {
        "sample": sample.number,
        "empty": sample.empty,
        "seconds": sim.time,
        "values": sample.values,
        "effects": effects,
    }
    record |= {"size": picture.depth.shape[::-1], "files": sorted(files)}
    return files | {RECORD: json.dumps(record, default=str).encode()}


def _encoded(name: str, values: NDArray[Any]) -> tuple[str, bytes]:
    data = io.BytesIO()
    (write_png if values.dtype == np.uint8 else np.save)(data, values)
    return name + (".png" if values.dtype == np.uint8 else ".npy"), data.getvalue()


def _runs(mask: NDArray[np.bool_]) -> list[int]:
    """COCO's lengths of runs: down each column, starting with pixels that are outside."""
    changes = np.flatnonzero(np.diff(np.r_[False, mask.T.ravel()]))
    return list(map(int, np.diff(np.r_[0, changes, mask.size])))
