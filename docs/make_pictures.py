"""Renders the README's pictures.

python docs/make_pictures.py [SCENE ...]
"""

import sys
from pathlib import Path

from PIL import Image

import seasmoke as ss

MOMENTS = {"campfire": 0.6, "torch": 3.0, "match": 2.3, "bombs": 2.15, "windmill": 3.0, "chimney": 3.0}  # s
MOMENTS |= {"calm": 2.0, "gale": 6.0, "turning-wind": 18.0, "greenhouse": 0.4, "blizzard": 3.0, "drift": 8.0}
MOMENTS |= {"puffs": 2.0, "puffs-sphere": 2.0, "stack": 1.0}

for name in sys.argv[1:] or MOMENTS:
    sim = ss.Simulation(name, quality="high")
    sim.advance(MOMENTS[name])
    Image.fromarray(sim.render((960, 540)).rgb).save(Path(__file__).with_name("pictures") / f"{name}.jpg", quality=90)
