"""The snow's report: its depth, each object's load and light, its storms, and a map."""

from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from seasmoke.reporting.ledger import Recorder
from seasmoke.writers.tables import Columns, figure, heading, plot_history, write_csv

_LULL = 12 * 3600.0  # s without snowfall that end a storm
_LEAST_STORM = 1.0  # mm of water


class SnowRecorder(Recorder):
    def record(self, time: float) -> dict[str, Any]:
        view, clock = self.view, self.view.clock
        roofs = {
            f"{heading(item)}_{key}": value for item, figures in view.roofs().items() for key, value in figures.items()
        }
        return {"time" if isinstance(clock, datetime) else "weather_s": clock} | roofs

    def write(self, stem: Path, columns: Columns) -> None:
        table = {key: np.array(values) for key, values in columns.items()}
        seconds = (
            table["weather_s"]
            if "weather_s" in table
            else np.array([(time - table["time"][0]).total_seconds() for time in table["time"]])
        )
        for key in [key for key in table if key.endswith(("_solar_w", "_solar_bare_w"))]:
            table[f"{key[:-1]}j"] = np.cumsum(table.pop(key) * np.diff(seconds, prepend=seconds[0]))
        write_csv(Path(f"{stem}.csv"), table)
        write_csv(Path(f"{stem}.storms.csv"), _storms(table, seconds))

        glazed = [
            key.removesuffix("_transmittance") for key in table if key.endswith("_transmittance") and table[key].any()
        ]
        panels = {
            "open ground (m)": ["depth_m"],
            "mean load (Pa)": [key for key in table if key.endswith("_mean_load_pa") and table[key].any()],
        }
        panels["light let in"] = [f"{item}_transmittance" for item in glazed]
        panels["solar energy (J)"] = [f"{item}_solar{bare}_j" for item in glazed for bare in ("", "_bare")]
        plot_history(Path(f"{stem}.png"), self.name, table, {label: keys for label, keys in panels.items() if keys})
        depths, corners = self.view.depth_map()
        with figure(
            Path(f"{stem}.depth.png"), f"{self.name}: the greatest depth on the highest surface", (9, 6.5)
        ) as made:
            axes = made.subplots()
            top = np.quantile(depths, 0.999) or depths.max() or 1
            image = axes.imshow(
                depths.T, origin="lower", extent=tuple(corners.T.ravel()), cmap="viridis", vmin=0, vmax=top
            )
            axes.set(xlabel="x, east (m)", ylabel="y, north (m)")
            made.colorbar(image, label="m", shrink=0.8, extend="max")


def _storms(table: Columns, seconds: Any) -> Columns:
    """A row for each spell of snowfall. Its peaks and its lost sunlight last until the next begins."""
    rows = np.flatnonzero(np.diff(table["snowfall_mm"]) > 0)
    spells = np.split(rows, np.flatnonzero(seconds[rows[1:]] - seconds[rows[:-1] + 1] >= _LULL) + 1)
    spans = [(spell[0], spell[-1] + 1) for spell in spells if len(spell)]
    spans = [(a, b) for a, b in spans if table["snowfall_mm"][b] - table["snowfall_mm"][a] >= _LEAST_STORM]
    first, last = np.array(spans, int).reshape(-1, 2).T
    lives = [slice(a, b + 1) for a, b in zip(first, [*first[1:], len(seconds) - 1])]
    storms = {"start": table["time"][first], "end": table["time"][last]}
    storms["snowfall_mm"] = table["snowfall_mm"][last] - table["snowfall_mm"][first]
    storms["peak_depth_m"] = [table["depth_m"][life].max() for life in lives]
    for item in [key.removesuffix("_peak_load_pa") for key in table if key.endswith("_peak_load_pa")]:
        lost = table[f"{item}_solar_bare_j"] - table[f"{item}_solar_j"]
        storms[f"{item}_peak_load_pa"] = [table[f"{item}_peak_load_pa"][life].max() for life in lives]
        storms[f"{item}_least_transmittance"] = [table[f"{item}_transmittance"][life].min() for life in lives]
        storms[f"{item}_solar_lost_j"] = [np.ptp(lost[life]) for life in lives]
    return storms
