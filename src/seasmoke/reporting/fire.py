"""The report of a fire: its ledger of smoke, and its flames."""

from types import MappingProxyType

import numpy as np

from seasmoke.numerics.constants import ZERO_CELSIUS
from seasmoke.reporting.ledger import Recorder

_BELOW_TIP = 0.97  # of the heat


class FireRecorder(Recorder):
    panels = MappingProxyType(
        {"heat release (W)": ["heat_release_w"], "flame's tip, z (m)": ["flame_tip_m"], "hottest (°C)": ["hottest_c"]}
    )

    def record(self, time: float) -> dict[str, float]:
        _, kelvin, flame = self.view.occupied()
        below = np.r_[0, np.cumsum(flame.values.sum(axis=(0, 1), dtype=float))] * flame.cell**3
        heights = flame.origin[2] + flame.cell * (np.arange(len(below)) - 0.5)
        return {
            "heat_release_w": below[-1],
            "flame_tip_m": float(np.interp(_BELOW_TIP * below[-1], below, heights)) if below[-1] else 0.0,
            "hottest_c": float(kelvin.values.max(initial=kelvin.outside)) - ZERO_CELSIUS,
        }
