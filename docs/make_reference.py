"""Writes docs/scene-keys.md from the scene classes.

python docs/make_reference.py
"""

import json
import re
from pathlib import Path

import seasmoke as ss
from seasmoke.batches.sweep import Sweep
from seasmoke.scene.effects import Emitter, Gas
from seasmoke.scene.objects import Object
from seasmoke.scene.table import Table

PAGE = Path(__file__).with_name("scene-keys.md")
TABLES = {
    "Top level": ss.Scene, "`[wind]`": ss.Wind, "`[air]`": ss.Air, "`[sun]`": ss.Sun, "`[sky]`": ss.Sky,
    "`[site]`": ss.Site, "`[weather]`": ss.Weather, "`[camera]`": ss.Camera,
    "`[objects.NAME]`": Object, "`push`": ss.Push,
    "`sphere`": ss.Sphere, "`box`": ss.Box, "`cylinder`": ss.Cylinder, "`mesh`": ss.Mesh, "`terrain`": ss.Terrain,
    "`greenhouse`": ss.Greenhouse,
    "`[effects.NAME]`, for any emitter": Emitter, "Smoke and fire": Gas,
    "`smoke`": ss.Smoke, "`fire`": ss.Fire, "`domain`": ss.Domain,
    "`ocean`": ss.Ocean, "`swell`": ss.Swell, "`buoy`": ss.Buoy, "`snow`": ss.Snow,
    "`particle_smoke`": ss.ParticleSmoke, "Keyframes": ss.Keyframes, "A sweep file": Sweep,
}  # fmt: skip


def page() -> str:
    lines = ["# Scene keys", "", "Written by `python docs/make_reference.py`. A key marked ⏱ can be keyframed."]
    for title, table in TABLES.items():
        lines += [
            "",
            f"## {title}",
            "",
            str(table.__doc__),
            "",
            "| Key | Default | Unit | Meaning |",
            "|---|---|---|---|",
        ]
        for name in table.__annotations__:
            field = table.model_fields.get(name)
            if field and field.description:
                shown = not (field.default is None or field.default == () or isinstance(field.default, Table))
                default = "required" if field.is_required() else f"`{json.dumps(field.default)}`" if shown else ""
                keyed = " ⏱" * ("Keyframes" in str(field.annotation))
                choices = re.findall(r"'([^']+)'", "".join(re.findall(r"Literal\[(.*?)\]", str(field.annotation))))
                listed = f" Choose from `{'`, `'.join(choices)}`." * any(
                    one not in field.description for one in choices
                )
                meaning = field.description + listed
                lines.append(f"| `{name}`{keyed} | {default} | {table.unit(name)} | {meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
