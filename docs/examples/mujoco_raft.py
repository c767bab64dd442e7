"""A MuJoCo body that floats on seasmoke's sea and trails its smoke. MuJoCo owns the motion.

python docs/examples/mujoco_raft.py [OUT.png]
"""

import itertools
import sys

import mujoco
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

import seasmoke as ss

HALF, MASS, THRUST, FPS = np.array([1.5, 1.0, 0.4]), 1800.0, 2500.0, 20  # m, kg, N
MODEL = f"""<mujoco><option timestep="0.005"/><worldbody><body name="raft"><freejoint/>
<geom type="box" size="{" ".join(map(str, HALF))}" mass="{MASS}"/></body></worldbody></mujoco>"""

scene = ss.Scene(
    wind=ss.Wind(speed=1.5, direction=90),
    objects={
        "raft": ss.Box(size=2 * HALF, color="#b8742f"),
        "funnel": ss.Cylinder(
            radius=0.15, height=1, parent="raft", position=(-0.8, 0, 0.9), solid=False, color="#333333"
        ),
        "vent": ss.Sphere(radius=0.2, parent="funnel", position=(0, 0, 0.6), solid=False, visible=False),
    },
    effects={
        "sea": ss.Ocean(hs=0.5, tp=4),
        "smoke": ss.Smoke(source="vent", rate=2e-3, power=2e4, domain=ss.Domain(size=(9, 3, 4), offset=(-3.8, 0, 1.2))),
    },
)
sim = ss.Simulation(scene, quality="draft")
model = mujoco.MjModel.from_xml_string(MODEL)
data = mujoco.MjData(model)
feet = (
    np.array(list(itertools.product((-0.67, 0, 0.67), (-0.5, 0.5), (-1,)))) * HALF
)  # each bears a sixth of the bottom
area, freeboards = 4 * HALF[0] * HALF[1] / len(feet), []

for _ in range(5 * FPS):
    turn = Rotation.from_quat(data.qpos[3:], scalar_first=True)
    below = data.qpos[:3] + turn.apply(feet)
    level, flow = sim["sea"].height(below), sim["sea"].velocity(below[:, :2])
    for _ in range(round(1 / FPS / model.opt.timestep)):
        turn = Rotation.from_quat(data.qpos[3:], scalar_first=True)
        arms = turn.apply(feet)
        sunk = np.clip(level - data.qpos[2] - arms[:, 2], 0, 2 * HALF[2])[:, None]
        slip = data.qvel[:3] + np.cross(turn.apply(data.qvel[3:]), arms) - flow
        forces = 1025 * area * sunk * (np.array([0, 0, 9.81]) - [0.8, 2, 5] * slip)  # Archimedes, and drag
        data.xfrc_applied[1] = [*forces.sum(axis=0) + turn.apply([THRUST, 0, 0]), *np.cross(arms, forces).sum(axis=0)]
        mujoco.mj_step(model, data)
    sim.update({"objects.raft.position": data.qpos[:3], "objects.raft.rotation": turn.as_euler("xyz", degrees=True)})
    sim.advance(1 / FPS)
    freeboards.append(data.qpos[2] + HALF[2] - sim["sea"].height(data.qpos[:2]))

camera = ss.Camera(position=data.qpos[:3] + np.array([0, -12, 2.5]), look_at=data.qpos[:3] + np.array([-2, 0, 1.2]))
picture = sim.render(camera=camera)
Image.fromarray(picture.rgb).save(sys.argv[1] if len(sys.argv) > 1 else "raft.png")
print(f"sailed {data.qpos[0]:.1f} m, with a mean freeboard of {np.mean(freeboards):.2f} m")
