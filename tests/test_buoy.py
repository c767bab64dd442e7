"""Reading NDBC's files, and the seas that they give."""

import gzip
import math

import numpy as np
import pandas as pd
import pytest
from helpers import ocean, reference_data, refusal, scattered

import seasmoke as ss
from seasmoke.ocean.systems import SeaState
from seasmoke.world.world import World

BANDS = np.arange(5, 25) / 100
DENSITY = np.round(8 * np.exp(-(((BANDS - 0.1) / 0.02) ** 2)), 2)
HS = 4 * math.sqrt(DENSITY.sum() / 100)


def historical(values, form="{:7.2f}", clock="#YY  MM DD hh mm", times=("2019 02 06 00 40", "2019 02 06 01 40")):
    """The second record has four times the first's values, unless they are whole numbers."""
    header = clock + "".join(f"{band:7.4f}".replace("0.", " .") for band in BANDS)
    scales = [1, 4 if "2f" in form else 1]
    rows = [time + "".join(form.format(value * scale) for value in values) for time, scale in zip(times, scales)]
    return "\n".join([header, *rows, ""])


def real_time(values, lead=""):
    row = " ".join(f"{value:.3f} ({band:.3f})" for value, band in zip(values, BANDS))
    return f"#YY  MM DD hh mm < a_1 (freq_1) ... >\n2020 06 08 03 50 {lead}{row} \n2020 06 08 02 50 {lead}{row} \n"


def write(folder, files):
    for name, text in files.items():
        data = text if isinstance(text, bytes) else text.encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") and isinstance(text, str) else data)
    return folder / next(iter(files))


def buoy(file, time=None, **keys):
    return ocean(buoy={"file": file} | ({"time": time} if time else {}), resolution=64, **keys)


def stats(*arguments, **keys):
    return ss.Simulation(buoy(*arguments, **keys)).stats()["sea"]


def test_every_shared_record_has_its_height_and_direction():
    folder = reference_data("ocean/buoy")
    directions = pd.read_csv(folder / "expected_directions_41010.csv", index_col=0).peak_mean_dir_from_deg
    for row in pd.read_csv(folder / "expected_stats.csv").itertuples():
        sea = SeaState(World(ss.load(buoy(folder / row.file, row.time_utc))), "sea")
        (system,) = sea.systems(sea.conditions(0))
        assert 4 * math.sqrt(system.variance) == pytest.approx(row.hm0_ws_notail, rel=0.03)
        if row.time_utc in directions:
            _, east, north = system.headed[:, system.densities.argmax()]
            assert abs(math.remainder(math.degrees(math.atan2(east, north)) - directions[row.time_utc], 360)) < 3


def test_a_shared_record_is_on_the_surface():
    sea = ss.Simulation(buoy(reference_data("ocean/buoy/41010w2019part.txt.gz"), "2019-02-10T10:40"))["sea"]
    assert 4 * sea.height(scattered(2e4)).std() == pytest.approx(3.957, rel=0.02)


@pytest.mark.parametrize(
    ("name", "text", "time"),
    [
        ("46001w2019.txt", historical(DENSITY), "2019-02-06T00:40"),
        ("46001w2019.txt.gz", historical(DENSITY), "2019-02-06T01:40+01:00"),
        ("unpacked.txt.gz", historical(DENSITY).encode(), "2019-02-06T00:40Z"),
        ("notepad.txt", "\ufeff" + historical(DENSITY).replace("\n", "\r\n") + "\r\n", "2019-02-06 00:40"),
        ("old.txt", historical(DENSITY, clock="YY MM DD hh", times=("96 01 01 00", "96 01 01 01")), "1996-01-01T00:00"),
        (
            "joined.txt",
            historical(DENSITY, clock="YYYY MM DD hh", times=["2003 01 01 00"]) + historical(DENSITY / 4),
            None,
        ),
        ("46001.data_spec", real_time(DENSITY, "9.999 "), None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_layout_gives_the_same_sea(name, text, time, tmp_path):
    found = stats(write(tmp_path, {name: text}), time)
    assert (found["hs_m"], found["tp_s"], found["direction_deg"]) == pytest.approx((HS, 10, 270), rel=0.01)


def test_siblings_give_the_directions(tmp_path):
    angles = np.where(np.arange(20) % 2, 350, 10)
    angles[5] = 999  # the peak's, which lies between two of 10°
    old = {"46001w2019.txt.gz": historical(DENSITY), "46001d2019.txt": historical(angles, "{:7.0f}")}
    old["46001j2019.txt.gz"] = historical(np.full(20, 90), "{:7.0f}")
    new = {"1.data_spec": real_time(DENSITY, "0.2 "), "1.swdir": real_time(angles), "1.swr1": real_time([0.9] * 20)}
    for file in (write(tmp_path, old), write(tmp_path, new)):
        survey = (sea := ss.Simulation(buoy(file))["sea"]).survey()
        weights = survey.realised_directions.sum(axis=0)
        mean = weights @ np.exp(1j * np.radians(survey.bearings)) / weights.sum()
        assert sea.stats()["direction_deg"] == pytest.approx(10, abs=0.5)
        assert np.degrees(np.angle(mean)) == pytest.approx(5, abs=4)
        assert abs(mean) == pytest.approx(0.9 * math.cos(math.radians(10)), abs=0.03)
        assert stats(file, direction=123)["direction_deg"] == 123


def test_the_file_is_found_beside_the_scene(tmp_path):
    toml = '[effects.sea]\ntype = "ocean"\nbuoy = { file = "b.txt", time = 2019-02-06T00:40:00 }'
    scene = ss.load(write(tmp_path, {"a.toml": toml, "b.txt": historical(DENSITY)}))
    assert ss.Simulation(scene, quality="draft").stats()["sea"]["hs_m"] == pytest.approx(HS, rel=0.01)
    assert ss.load(write(tmp_path, {"c.toml": ss.to_toml(scene)})) == scene


@pytest.mark.parametrize(
    ("files", "time", "message"),
    [
        (
            {"a": historical(np.full(20, 999), times=["2019 02 06 00 40"])},
            "2019-02-06T00:40",
            "missing: 20 of its 20 bands are 999",
        ),
        ({"a": real_time([*DENSITY[1:], 999])}, None, "missing: 1 of its 20 bands are 999"),
        ({"a": historical(DENSITY)}, "2019-02-06T02:00", "the nearest is 2019-02-06T01:40"),
        ({"a": historical(DENSITY)[:-30]}, "2019-02-06T00:40", "cut off in line 3"),
        ({"a": historical(DENSITY)[:-2]}, None, "cut off in line 3"),
        ({"a": historical(DENSITY) + "2019 02"}, None, "cut off in line 4"),
        ({"a": real_time(DENSITY)[:-5]}, None, "cut off in line 3"),
        ({"a": real_time(DENSITY)[:-16]}, None, "cut off in line 3"),
        ({"a.gz": gzip.compress(historical(DENSITY).encode())[:-20]}, None, "gzip data ends early"),
        ({"a": ""}, None, "holds no records"),
        ({"a": "<html>Not found</html>"}, None, "does not start with an NDBC header"),
        ({"a": b"\xff\xfe\x00"}, None, "not UTF-8"),
        ({"a": historical(-DENSITY)}, None, "not negative"),
        ({"a.spec": "#YY  MM DD hh mm WVHT\n2020 06 08 03 40 1.1\n"}, None, "holds no spectra"),
        ({"a.swdir": real_time(DENSITY)}, None, "holds directions"),
        ({"a.data_spec": real_time(DENSITY), "a.swdir": real_time([999] * 20)}, None, '"a.swdir" is missing'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named(files, time, message, tmp_path):
    found = refusal(buoy(write(tmp_path, files), time))
    assert message in found
    assert found.startswith("effects.sea.buoy.")


def test_a_refused_record_leaves_the_sea_as_it_was(tmp_path):
    sim = ss.Simulation(buoy(write(tmp_path, {"a": historical(DENSITY)}), "2019-02-06T00:40"))
    with pytest.raises(ss.SceneError, match="no record"):
        sim.update({"effects.sea.buoy.time": "2001-01-01T00:00"})
    sim.advance(60)
    assert sim.stats()["sea"]["hs_m"] == pytest.approx(HS, rel=0.01)
    sim.update({"effects.sea.buoy.time": "2019-02-06T01:40"})
    sim.advance(60)
    assert sim.stats()["sea"]["hs_m"] == pytest.approx(2 * HS, rel=0.01)
