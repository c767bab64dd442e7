"""Damaged files of every kind are read as finite numbers, or refused."""

import io
import os
import random
import zipfile

import numpy as np
import pandas as pd
import pytest
import trimesh
from helpers import TESTS
from PIL import Image
from test_buoy import DENSITY, historical, real_time
from test_weather import SITE, SPELLINGS

import seasmoke as ss
from seasmoke import api
from seasmoke.batches.sweep import read_sweep
from seasmoke.readers.images import read_image
from seasmoke.readers.points import read_points
from seasmoke.readers.weather import read_weather
from seasmoke.scene.files import STARTER
from seasmoke.world.world import World

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ROUNDS = 40 * int(os.environ.get("SEASMOKE_FUZZ", 1))
WORDS = [
    "",
    " ",
    "\0",
    '"',
    "\n",
    ",",
    ";",
    "-",
    "nan",
    "inf",
    "1e999",
    "1e300",
    "-1",
    "0",
    "9" * 30,
    "²",
    "烟",
    "(",
    "[",
]
HOURS = pd.date_range("2001-01-01", periods=30, freq="h")


def damaged(data, dice):
    """With a few of its bytes, words or lines changed."""
    for _ in range(dice.choice([1, 1, 2, 4])):
        mark = dice.choice([b"\n", b",", b" ", b""])
        parts = data.split(mark) if mark else [data[n : n + 1] for n in range(len(data))] or [b""]
        n, other = dice.randrange(min(len(parts), dice.choice([12, 60, 10**9]))), dice.choice(parts)
        word = dice.choice(WORDS).encode()
        edits = [[], [other], [parts[n]] * 2, [word], [word], [dice.randbytes(1)], [parts[n] + word]]
        data = mark.join(parts[:n] if dice.random() < 0.1 else parts[:n] + dice.choice(edits) + parts[n + 1 :])
    return data


def encoded(write):
    write(data := io.BytesIO())
    return data.getvalue()


def epw():
    head = "LOCATION,Town,-,X,TMY,1,45,5,1,200\n" + "COMMENTS,0\n" * 6 + "DATA PERIODS,1,1,Data,Sunday,1/1,12/31\n"
    row = "{0.year},{0.month},{0.day},{1},0,?,-3,-5,80,99000,0,0,250,50,20,40,0,0,0,0,270,3,8,8,9,9,9,9,9,9,9,9,0,1,1\n"
    return head + "".join(row.format(hour, hour.hour + 1) for hour in HOURS)


def tmy3():
    head = "7,TOWN,XX,1,45,5,200\nDate (MM/DD/YYYY),Time (HH:MM),ETR (W/m^2),Dry-bulb (C),Lprecip depth (mm)\n"
    return head + "".join(f"{hour:%m/%d/%Y},{hour.hour + 1:02}:00,0,-3,1\n" for hour in HOURS)


def open_meteo():
    head = "latitude,longitude,elevation,utc_offset_seconds\n45,5,200,3600\n\ntime,temperature_2m (°C),snowfall (cm)\n"
    return head + "".join(f"{hour:%FT%R},-3,0.7\n" for hour in HOURS)


def weather(file):
    scene = ss.Scene(weather={"file": file, "units": "metric"}, site=SITE, effects={"snow": ss.Snow()})
    return list(World(scene).elements.climate.columns.values())


def buoy(file):
    return api.check({"effects": {"sea": {"type": "ocean", "buoy": file}}})["effects"]["sea"]["tiles_m"]


def shape(kind):
    return lambda file: World(ss.Scene(objects={"it": {"type": kind, "file": file}})).shapes["it"].triangles


def scene(file):
    return api.check(file)["duration_s"]


def rows(file):
    return read_sweep({"scene": "puffs", "samples": 3, "rows": file}).sample(2).number


def checkpoint(file):
    """Only its index is damaged, as a ZIP's checksums catch the rest."""
    with zipfile.ZipFile(TESTS / "stored/format-1.checkpoint") as old, zipfile.ZipFile(f"{file}.zip", "w") as new:
        for name in old.namelist():
            new.writestr(name, file.read_bytes() if name == file.name else old.read(name))
    return ss.Simulation.restore(f"{file}.zip").time


BOX, GREY = trimesh.creation.box(), Image.fromarray(np.arange(64, dtype=np.uint8).reshape(8, 8))
SAMPLES = {
    **{f"{name}.csv": (SPELLINGS[name], weather) for name in ("semicolons", "four columns", "serial", "offset")},
    "a.epw": (epw(), weather),
    "tmy3.csv": (tmy3(), weather),
    "meteo.csv": (open_meteo(), weather),
    "41010w2019.txt": (historical(DENSITY), buoy),
    "41010.data_spec": (real_time(DENSITY, "0.2 "), buoy),
    "points.csv": ("name,x,y,z\na,1,2,3\nb,4.5,-6,7\n", lambda file: read_points(str(file))[0]),
    "rows.csv": ('wind.speed,camera.position\n3,"[0, -9, 2]"\n4,\n', rows),
    "scene.toml": (STARTER.read_bytes(), scene),
    **{f"box.{kind}": (BOX.export(file_type=kind), shape("mesh")) for kind in ("obj", "stl", "ply", "glb")},
    "land.npy": (encoded(lambda file: np.save(file, np.eye(5))), shape("terrain")),
    "land.png": (encoded(lambda file: GREY.save(file, "png")), shape("terrain")),
    **{
        f"photo.{kind}": (encoded(lambda file, k=kind: GREY.save(file, k)), read_image)
        for kind in ("png", "jpeg", "tiff")
    },
    "checkpoint.json": (zipfile.Path(TESTS / "stored/format-1.checkpoint", "checkpoint.json").read_bytes(), checkpoint),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused(name, tmp_path):
    (sample, read), file, faults = SAMPLES[name], tmp_path / name, {}
    file.write_bytes(whole := sample if isinstance(sample, bytes) else sample.encode())
    assert np.isfinite(read(file)).all()
    for seed in range(ROUNDS):
        file.write_bytes(damaged(whole, random.Random(seed)))
        try:
            assert np.isfinite(read(file)).all()
        except ss.SceneError:
            pass
        except Exception as error:
            faults[seed] = repr(error)
    assert not faults


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#NAME?", "#REF!", "#WERT!"])
def test_a_row_that_starts_with_a_spreadsheets_error_is_no_comment(error, tmp_path):
    (file := tmp_path / "a.csv").write_text(f"x,y,z\n1,2,3\n# a note\n{error},2,3\n")
    with pytest.raises(ss.SceneError, match="line 4"):
        read_points(str(file))
    file.write_text(f"time,temperature (C)\n2024-01-01T00:00,1\n2024-01-01T01:00,1\n#a note\n{error},1\n")
    with pytest.raises(ss.SceneError, match="line 5"):
        read_weather(str(file), None)


def test_a_numbered_name_is_no_comment(tmp_path):
    (file := tmp_path / "a.csv").write_text("id,x,y,z\n#1,1,2,3\n# gone,0,0,0\n#2,4,5,6\n")
    assert read_points(str(file))[1] == ["#1", "#2"]
