"""The ocean's report: records of its height, and its spectra."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seasmoke.reporting.ledger import Recorder
from seasmoke.writers.tables import Columns, figure, plot_history, write_csv

if TYPE_CHECKING:
    from seasmoke.ocean.survey import Survey


class SeaRecorder(Recorder):
    def record(self, time: float) -> dict[str, float]:
        heights = self.view.height(self.view.probes)
        return {f"height_{n}_m": height for n, height in enumerate(heights, 1)}

    def write(self, stem: Path, columns: Columns) -> None:
        write_csv(Path(f"{stem}.csv"), columns)
        panels = {"height (m)": [key for key in columns if key.startswith("height_")], "Hs (m)": ["hs_m"]}
        panels |= {"Tp (s)": ["tp_s"], "from (degrees)": ["direction_deg"], "whitecaps": ["whitecap_fraction"]}
        plot_history(Path(f"{stem}.png"), self.name, columns, panels)
        survey, title = self.view.survey(), f"{self.name}, at {columns['time'][-1]:g} s"
        _write_spectrum(f"{stem}.spectrum", title, survey)
        _write_directions(f"{stem}.directions", title, survey)


def _write_spectrum(stem: str, title: str, survey: "Survey") -> None:
    columns = {"frequency_hz": survey.hertz, "target_m2_per_hz": survey.target, "realised_m2_per_hz": survey.realised}
    write_csv(Path(f"{stem}.csv"), columns)
    with figure(Path(f"{stem}.png"), title, (8, 4.5)) as made:
        axes = made.subplots()
        for label, density, style in (("target", survey.target, "-"), ("realised", survey.realised, ".")):
            hs = 4 * np.sqrt(np.trapezoid(density, survey.hertz))
            axes.plot(survey.hertz, density, style, label=f"{label}: Hs = {hs:.3g} m")
        axes.set(xlabel="frequency (Hz)", ylabel="variance density (m²/Hz)", xlim=(0, None), ylim=(0, None))
        axes.grid(alpha=0.3)
        axes.legend()


def _write_directions(stem: str, title: str, survey: "Survey") -> None:
    maps = {"target": survey.target_directions, "realised": survey.realised_directions}
    hertz, degrees = np.meshgrid((survey.bands[1:] + survey.bands[:-1]) / 2, survey.bearings, indexing="ij")
    columns = {f"{label}_m2_per_hz_deg": values.ravel() for label, values in maps.items()}
    write_csv(Path(f"{stem}.csv"), {"frequency_hz": hertz.ravel(), "from_deg": degrees.ravel()} | columns)
    edges, top = np.radians(np.r_[survey.bearings, 360] - survey.bearings[1] / 2), max(map(np.max, maps.values()))
    with figure(Path(f"{stem}.png"), f"{title}: where the waves come from, by frequency (Hz)", (10, 5)) as made:
        panels: Any = made.subplots(1, 2, subplot_kw={"projection": "polar"})
        for axes, (label, values) in zip(panels, maps.items()):
            mesh = axes.pcolormesh(edges, survey.bands, values, cmap="Blues", vmin=0, vmax=top or 1)
            axes.set(title=label, theta_zero_location="N", theta_direction=-1)
        made.colorbar(mesh, ax=panels, label="m²/Hz/degree", shrink=0.8)
