"""The handle with which an object is dragged and turned."""

from collections.abc import Callable

import numpy as np
import viser
from viser.transforms import SO3

from seasmoke.simulation import Simulation
from seasmoke.world.poses import Pose

_PIXELS = 70.0


class Handle:
    """It sits on one object, and stays with it unless it is being dragged."""

    def __init__(self, server: viser.ViserServer, moved: Callable[[str, Pose], None]) -> None:
        self.name: str | None = None
        self._gizmo = server.scene.add_transform_controls(
            "/handle", _PIXELS, fixed=True, depth_test=False, visible=False
        )
        self._dragged, self._placed = False, np.zeros(0)

        @self._gizmo.on_update
        async def _(event: viser.TransformControlsEvent) -> None:
            self._dragged = event.phase != "end"
            if self.name is not None and event.phase == "update":
                moved(
                    self.name,
                    Pose(np.array(self._gizmo.position), SO3(np.array(self._gizmo.wxyz)).as_matrix().astype(float)),
                )

    def track(self, sim: Simulation) -> None:
        self._gizmo.visible = self.name in sim.scene.objects
        if self.name is not None and self._gizmo.visible and not self._dragged:
            pose = sim[self.name].pose
            if not np.array_equal(placed := np.c_[pose.matrix, pose.position], self._placed):
                self._gizmo.position, self._gizmo.wxyz, self._placed = (
                    pose.position,
                    SO3.from_matrix(pose.matrix).wxyz,
                    placed,
                )
