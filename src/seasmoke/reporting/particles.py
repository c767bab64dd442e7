"""A particle smoke's report: the mean concentration at its receptors, and a map of it at the height of a nose."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seasmoke.reporting.ledger import Recorder
from seasmoke.writers.tables import Columns, figure, heading, plot_history, write_csv

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation

_HEIGHT, _SIDE, _MOMENTS = 1.5, 80, 100  # m; points along the map; and about how many moments it is the mean of
_DECADES = 3


class ParticleRecorder(Recorder):
    def __init__(self, simulation: "Simulation", name: str, times: list[float]) -> None:
        super().__init__(simulation, name, times)
        self._due = set(times[:: -max(len(times) // _MOMENTS, 1)])
        self._maps: list[Any] = []
        low, high = self.view.bounds
        lines = np.linspace(low - 0.2 * (high - low).max(), high + 0.2 * (high - low).max(), _SIDE).T
        self._points = np.stack(np.meshgrid(lines[0], lines[1], self.view.ground_level + _HEIGHT), axis=-1)[:, :, 0]

    def record(self, time: float) -> dict[str, float]:
        if time in self._due:
            self._maps.append(self.view.concentration(self._points))
        return {}

    def write(self, stem: Path, columns: Columns) -> None:
        receptors, name = self.view.receptors(), self.name
        if "name" in receptors:
            receptors["name"] = list(map(heading, receptors["name"]))
        write_csv(Path(f"{stem}.ledger.csv"), columns)
        write_csv(Path(f"{stem}.csv"), receptors if len(receptors["x"]) else columns)
        panels = {"mass (kg)": [key for key in columns if key.endswith("_kg")], "number": ["count", "contacts"]}
        plot_history(Path(f"{stem}.png"), name, columns, panels)
        mean = np.mean(self._maps, axis=0)
        with figure(
            Path(f"{stem}.map.png"), f"{name}: mean concentration {_HEIGHT:g} m above the ground", (9, 6)
        ) as made:
            axes = made.subplots()
            if mean.any():
                levels = 10 ** (np.ceil(2 * np.log10(mean.max())) / 2 - np.arange(2 * _DECADES, -1, -1) / 2)
                filled = axes.contourf(
                    *self._points.T[:2].transpose(0, 2, 1),
                    np.ma.masked_less_equal(mean, 0),
                    levels,
                    norm="log",
                    cmap="YlOrRd",
                )
                made.colorbar(filled, label="kg/m³", format="%.0e", shrink=0.8)
            else:
                axes.set_title("No smoke reached this height.")
            axes.plot(receptors["x"], receptors["y"], "k+")
            axes.set(xlabel="x, east (m)", ylabel="y, north (m)", aspect="equal")
