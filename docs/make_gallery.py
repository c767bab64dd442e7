"""Writes docs/gallery.md, its pictures, and the README's animation, each by the command that the page gives for it.

python docs/make_gallery.py [SCENE ...]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).parent
MOMENTS = {"harbour": 2, "explosion": 1.1, "wildfire": 1, "campfire": 0.6, "torch": 3, "match": 2.3}  # s
MOMENTS |= {"bombs": 2.1, "windmill": 3, "chimney": 3, "puffs": 2, "puffs-sphere": 2, "stack": 1}
MOMENTS |= {"gale": 6, "calm": 2, "turning-wind": 18, "greenhouse": 0.6, "blizzard": 3, "drift": 8}
ANIMATION = "seasmoke render harbour --seconds 3 --fps 25 --size 800x450"


def still(name):
    return f"seasmoke render {name} --seconds {MOMENTS[name]} --size 1280x720 --quality high"


def run(command):
    return subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.PIPE, text=True).stdout


def page():
    about = json.loads(run(["seasmoke", "scenes", "--json"]))
    text = (
        "# Gallery\n\nEvery built-in scene. `seasmoke new NAME` copies one to change, and `python docs/make_gallery.py`"
    )
    text += f" makes this page.\n\n![harbour](pictures/harbour.webp)\n\n    {ANIMATION} -o harbour.mp4\n"
    for name in MOMENTS:
        text += f"\n## {name}\n\n{about[name]} [Scene](../src/seasmoke/scene/builtin/{name}.toml)\n\n"
        text += f"![{name}](pictures/{name}.jpg)\n\n    {still(name)} -o {name}.png\n"
    return text


if __name__ == "__main__":
    (DOCS / "gallery.md").write_text(page(), "utf-8")
    for name in sys.argv[1:] or [*MOMENTS, "animation"]:
        with tempfile.TemporaryDirectory() as folder:
            if name == "animation":
                first, *rest = map(Image.open, run([*ANIMATION.split(), "-o", folder]).splitlines())
                first.save(DOCS / "pictures/harbour.webp", save_all=True, append_images=rest, duration=40, quality=78)
            else:
                made = run([*still(name).split(), "-o", f"{folder}/still.png"]).strip()
                Image.open(made).save(DOCS / f"pictures/{name}.jpg", quality=88)
