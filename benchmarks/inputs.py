"""Users' files of any size, made up for timing their readers."""

from pathlib import Path

import numpy as np
import pandas as pd
import trimesh
from PIL import Image

RANDOM = np.random.default_rng(7)


def mesh(folder: Path, kind: str, triangles: int) -> Path:
    side = round((triangles / 2) ** 0.5)
    trimesh.creation.torus(1, 0.4, side, side).export(path := folder / f"ring{triangles}.{kind}")
    return path


def heights(folder: Path, side: int) -> Path:
    waves = np.sin(np.linspace(0, 9, side))
    Image.fromarray((3e4 * (1 + np.outer(waves, waves))).astype(np.uint16)).save(path := folder / f"hills{side}.png")
    return path


def weather(folder: Path, days: int) -> Path:
    hours = np.arange(24 * days)
    table = {
        "time": pd.date_range("1991-01-01", periods=len(hours), freq="h").strftime("%Y-%m-%d %H:%M"),
        "temperature": 6 - 12 * np.cos(hours / 1395) + RANDOM.normal(0, 2, len(hours)),
        "precipitation": RANDOM.exponential(1, len(hours)) * (hours % 100 < 10),
        "wind_speed": RANDOM.uniform(0, 6, len(hours)),
    }
    pd.DataFrame(table).round(2).to_csv(path := folder / f"weather{days}.csv", index=False)
    return path


def buoy(folder: Path, days: int) -> Path:
    bands = np.arange(3, 50) / 100
    values = "".join(f"{8 * np.exp(-(((band - 0.1) / 0.03) ** 2)):7.2f}" for band in bands)
    times = pd.date_range("2019-01-01 00:40", periods=24 * days, freq="h").strftime("%Y %m %d %H %M")
    lines = ["#YY  MM DD hh mm" + "".join(f"{band:7.4f}" for band in bands), *(time + values for time in times)]
    (path := folder / f"41010w{days}.txt").write_text("\n".join(lines))
    return path


def receptors(folder: Path, count: int) -> Path:
    table = pd.DataFrame(RANDOM.uniform([-50, -50, 0], [50, 50, 5], (count, 3)).round(2), columns=list("xyz"))
    table.to_csv(path := folder / f"receptors{count}.csv", index=False)
    return path
