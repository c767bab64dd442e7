"""The folder of a data set: its samples, its manifest and its COCO annotations."""

import csv
import json
import shutil
from pathlib import Path
from typing import Any

from seasmoke.batches.samples import RECORD
from seasmoke.batches.sweep import Plan
from seasmoke.errors import SceneError
from seasmoke.scene.files import difference, digests
from seasmoke.writers.files import staging, writing
from seasmoke.writers.tables import heading

VERSION = 1
MANIFEST = "manifest.csv"


class DataSet:
    """A folder that holds another sweep's samples is refused. Only the number of samples may differ."""

    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder, self._plan = folder, plan
        scene = plan.scene.changed(digests(plan.scene))
        asked = {name: value for name, value in plan.sweep if name not in ("samples", "scene", "rows")}
        asked |= {"version": VERSION, "scene": scene.given(), "rows": plan.rows}
        asked, about = json.loads(json.dumps(asked, default=str)), folder / "dataset.json"
        with writing(folder):
            if about.exists() and any((folder / "samples").glob("[0-9]*")):
                if differs := difference(asked, _read(about) or {}):
                    raise SceneError(f"holds another data set: {differs} differs. Choose another folder.", str(folder))
            elif (folder / "samples").exists() and not about.exists():
                raise SceneError("holds samples that no sweep made. Choose another folder.", str(folder))
            with staging(folder) as stage:
                (stage / about.name).write_text(json.dumps(asked, indent=1) + "\n")

    def record(self, number: int) -> dict[str, Any] | None:
        """If the sample is whole. Its record is written last."""
        record = _read(self._place(number) / RECORD)
        return record if record and all((self._place(number) / name).is_file() for name in record["files"]) else None

    def add(self, number: int, files: dict[str, bytes]) -> None:
        with writing(self.folder):
            shutil.rmtree(self._place(number), ignore_errors=True)
        for names in (files.keys() - {RECORD}, [RECORD]):
            with staging(self._place(number), self.folder) as stage:
                for name in names:
                    (stage / name).write_bytes(files[name])

    def describe(self, failures: dict[int, str]) -> None:
        """Write the manifest and the annotations."""
        plan, records = self._plan, {n: self.record(n) for n in range(1, self._plan.sweep.samples + 1)}
        keys = list(dict.fromkeys(["seed", *(name for row in plan.rows for name in row), *plan.varied]))
        with staging(self.folder) as stage:
            with (stage / MANIFEST).open("w", newline="", encoding="utf-8") as file:
                table = csv.writer(file, lineterminator="\n")
                table.writerow(map(heading, ["sample", "folder", "status", "empty", *keys, "error"]))
                for n, record in records.items():
                    sample, place = plan.sample(n), self._place(n).relative_to(self.folder).as_posix()
                    cells = [n, place if record else "", "ok" if record else "failed", sample.empty]
                    table.writerow(
                        map(_cell, [*cells, *(sample.values.get(key, "") for key in keys), failures.get(n, "")])
                    )
            (stage / "annotations.json").write_text(json.dumps(self._coco([one for one in records.values() if one])))

    def _coco(self, records: list[dict[str, Any]]) -> dict[str, Any]:
        """Each effect is a category."""
        kinds = {name: effect.type for name, effect in self._plan.scene.effects.items()}
        kinds |= {name: effect["type"] for record in records for name, effect in record["effects"].items()}
        ids, images = {name: n for n, name in enumerate(kinds, 1)}, []
        annotations: list[dict[str, Any]] = []
        for record in records:
            (width, height), n = record["size"], record["sample"]
            file = (self._place(n) / "rgb.png").relative_to(self.folder).as_posix()
            images.append({"id": n, "file_name": file, "width": width, "height": height})
            for name, effect in record["effects"].items():
                if effect["box"]:
                    left, top, right, bottom = effect["box"]
                    shape = {"bbox": [left, top, right - left, bottom - top], "area": effect["area"], "iscrowd": 0}
                    shape["segmentation"] = {"size": [height, width], "counts": effect["runs"]}
                    annotations.append({"id": len(annotations) + 1, "image_id": n, "category_id": ids[name]} | shape)
        categories = [{"id": ids[name], "name": name, "supercategory": kind} for name, kind in kinds.items()]
        info = {"description": "Rendered by seasmoke"}
        return {"info": info, "licenses": [], "images": images, "annotations": annotations, "categories": categories}

    def _place(self, number: int) -> Path:
        return self.folder / "samples" / f"{number:06d}"


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _cell(value: Any) -> str:
    return heading(value) if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)
