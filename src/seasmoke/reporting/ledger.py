"""The report of a smoke: its ledger."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seasmoke.writers.tables import Columns, plot_history, write_csv

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation


class Recorder:
    """Other kinds of effect build on it."""

    panels: Mapping[str, list[str]] = {}
    """The columns to plot beside the ledger, by their label."""

    def __init__(self, simulation: "Simulation", name: str, times: list[float]) -> None:
        """`times` are those of the rows to come."""
        self.view, self.name = simulation[name], name

    def record(self, time: float) -> dict[str, Any]:
        """What the present row holds beside the effect's `stats()`."""
        return {}

    def write(self, stem: Path, columns: Columns) -> None:
        write_csv(Path(f"{stem}.csv"), columns)
        ledger = {"smoke (kg)": [key for key in columns if key.endswith("_kg")]}
        plot_history(Path(f"{stem}.png"), self.name, columns, {**self.panels, **ledger})
