"""Smoke and snow in a stereo photograph, behind whatever its depth map has nearer. It needs scikit-image.

python docs/examples/motorcycle.py [OUT.png]

The photograph is from the Middlebury 2014 stereo data set, by Scharstein and others.
"""

import sys

import numpy as np
from PIL import Image
from skimage.data import stereo_motorcycle

import seasmoke as ss

FOCAL, CENTRE, BASELINE, OFFSET = 994.978, (311.193, 254.877), 0.193001, 31.086  # as scikit-image documents them

photograph, _, disparity = stereo_motorcycle()
depth = FOCAL * BASELINE / (disparity + OFFSET)  # 0 where the disparity is unknown
holes = ~(depth > 0)
depth[holes] = depth.ravel()[np.maximum.accumulate(np.where(holes.ravel(), 0, np.arange(depth.size)))][holes.ravel()]

# The camera's height and tilt follow from the plane of the floor, which fills the lowest rows.
rows, columns = np.indices(depth.shape)
points = np.dstack([(columns - CENTRE[0]) / FOCAL, (rows - CENTRE[1]) / FOCAL, np.ones(depth.shape)]) * depth[..., None]
plane = np.linalg.lstsq(points[-30:].reshape(-1, 3), np.ones(30 * depth.shape[1]))[0]
height, down = 1 / np.linalg.norm(plane), plane / np.linalg.norm(plane)
pitch, roll = -np.degrees(np.arcsin(down[2])), np.degrees(np.arctan2(down[0], down[1]))
camera = ss.Camera(position=(0, 0, height), heading=0, pitch=pitch, roll=roll, intrinsics=(FOCAL, FOCAL, *CENTRE))

scene = ss.Scene(
    wind=ss.Wind(speed=0.3),
    camera=camera,
    objects={"canister": ss.Sphere(radius=0.1, position=(-0.1, 3.1, 0.12), solid=False)},
    effects={
        "smoke": ss.Smoke(source="canister", rate=1e-4, power=1500, color="#5a8fd0"),
        "snow": ss.Snow(precipitation=4, initial_depth=0.004, area=(6, 6), centre=(0, 3)),
    },
)
sim = ss.Simulation(scene, quality="draft")
sim.advance(3)
picture = sim.render(background=photograph, depth=depth, match=True)
Image.fromarray(picture.rgb).save(sys.argv[1] if len(sys.argv) > 1 else "motorcycle.png")
print("smoke:", picture.box("smoke"))
