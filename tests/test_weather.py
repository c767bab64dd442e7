"""Weather files, whole winters, and the snow's report."""

import numpy as np
import pandas as pd
import pytest
from helpers import plume, reference_data, refusal, slab, snowy

import seasmoke as ss
from seasmoke import api
from seasmoke.world.climate import read_climate
from validation.snow import col_de_porte, jfk, rmse

SITE = {"latitude": 45, "longitude": 5}
TIMES = pd.date_range("2024-01-12", periods=72, freq="h")
STORM = pd.DataFrame({"time": TIMES, "precipitation": np.where((TIMES.hour < 6) & (TIMES.day != 13), 1.5, 0)})
STORM["temperature"], STORM["wind"] = -6.5 + TIMES.hour / 8, 2.5
CLEAN = STORM.to_csv(index=False)


def saved(folder, text, name="weather.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def climate(file, precipitates=True, site=SITE, **keys):
    return read_climate(ss.Weather(file=file, **{"units": "metric"} | keys), ss.Site(**site), precipitates)


def driven(file, objects=None, site=SITE, snow=None, **keys):
    return snowy(objects, scene={"weather": {"file": file} | keys, "site": site}, **snow or {})


def dated(spelling):
    return STORM.assign(time=TIMES.strftime(spelling)).to_csv(index=False)


def imperial():
    table = STORM.assign(precipitation=STORM.precipitation / 25.4, temperature=STORM.temperature * 1.8 + 32)
    names = ["Time", "Precipitation (in)", "Temperature (°F)", "wind_km_h"]
    return table.assign(wind=9).to_csv(index=False, header=names).encode("cp1252")


SPELLINGS = {
    "semicolons": STORM.to_csv(index=False, sep=";", decimal=","),
    "tabs": STORM.to_csv(index=False, sep="\t", decimal=","),
    "quoted commas": STORM.to_csv(index=False, decimal=","),
    "spaces": STORM.to_csv(index=False, sep=" ", date_format="%Y-%m-%dT%H:%M"),
    "titles": "\ufeffStation 4, north field,,\r\n,,,\r\n" + CLEAN.upper().replace("\n", "\r\n\r\n") + ",,,\r\n",
    "day first": dated("%d/%m/%Y %H:%M"),
    "month first": dated("%m/%d/%y %I:%M %p"),
    "dots": dated("%d.%m.%Y %H:%M"),
    "words": dated("%d %b %Y %H:%M"),
    "slashes": dated("%Y/%m/%d %H:%M:%S").replace(" 00:00:00", ""),
    "offset": STORM.assign(time=(TIMES + pd.Timedelta(hours=2)).strftime("%FT%R+02:00")).to_csv(index=False),
    "serial": STORM.assign(time=45303 + np.arange(72) / 24).to_csv(index=False),
    "two columns": dated("%F|%R").replace("|", ",").replace("time", "date,time"),
    "four columns": dated("%Y|%m|%d|%H").replace("|", ",").replace("time", "year,month,day,hour"),
    "newest first": STORM[::-1].to_csv(index=False),
    "units": imperial(),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_table_as_people_save_it_is_the_clean_one(name, tmp_path):
    clean, found = (
        climate(saved(tmp_path, text), site=SITE | {"timezone": "UTC"}) for text in (CLEAN, SPELLINGS[name])
    )
    assert (found.start, found.step) == (TIMES[0], 3600)
    assert found.columns["snowfall"].sum() * 3600 == pytest.approx(18)
    for column, values in clean.columns.items():
        np.testing.assert_allclose(found.columns[column], values, 1e-9, 1e-12)


def test_open_meteo_names_its_site_and_sums_the_hour_before(tmp_path):
    head = "latitude,longitude,elevation,utc_offset_seconds,timezone\n60.1,24.9,5,7200,EET\n\n"
    rows = "".join(f"2024-01-12T0{hour}:00,2.0,1.0,0.35,36\n" for hour in range(1, 5))
    names = "time,temperature_2m (°C),precipitation (mm),snowfall (cm),wind_speed_10m (km/h)\n"
    found = climate(
        saved(tmp_path, head + names + rows + "\ntime,sunrise (iso8601)\n2024-01-12,1\n"), site={}, units=None
    )
    assert found.start == pd.Timestamp("2024-01-12")
    assert [found.row(0)[name] for name in ("snowfall", "rain", "wind")] == pytest.approx([0.5 / 3600, 0.5 / 3600, 10])


def test_noaas_days_are_in_the_units_given(tmp_path):
    file = saved(
        tmp_path, '"STATION","DATE","PRCP","SNOW","TMAX","TMIN"\nA,2024-01-12,1,12,32,14\nA,2024-01-13,1,0,50,41\n'
    )
    found = climate(file, units="us", site=SITE)
    snow, rain = (found.columns[name].reshape(2, 24).sum(axis=1) * 3600 for name in ("snowfall", "rain"))
    assert [*snow, *rain] == pytest.approx([25.4, 0, 0, 25.4])
    assert (found.row(0)["temperature"], found.row(0)["density"]) == pytest.approx((-5, 1000 / 12))


def epw(precipitation):
    head = "LOCATION,Town,-,-,-,1,45.5,5.5,1.0,200\n" + "X\n" * 6 + "DATA PERIODS,1,1,Data,Sunday,1/1,12/31\n"
    hours = pd.date_range("2001-01-01", periods=8760, freq="h")
    row = "0,?,-3.5,-5,80,99000,0,0,250,90,0,90,0,0,0,0,270,2.5,9,9,20,900,9,9,4,0.1,0,88,0.2"
    return head + "".join(
        f"{1980 + 2 * t.month},{t.month},{t.day},{t.hour + 1},{row},{precipitation},1\n" for t in hours
    )


def test_a_typical_year_serves_any_winter(tmp_path):
    for text in (epw(0.5), epw(0.5).replace(",", ";").replace(".", ",")):
        found = climate(saved(tmp_path, text, "a.epw"), site={}, start="2023-12-01", end="2024-03-31")
        assert found.duration == 122 * 86_400
        assert [found.row(1e6)[name] for name in ("snowfall", "temperature", "diffuse")] == [0.5 / 3600, -3.5, 90]


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (CLEAN, {"units": None}, 'weather.units: missing, and "weather.csv" states no unit for precipitation'),
        (CLEAN, {"site": {}}, 'site.latitude: missing, and "weather.csv" does not say where'),
        (STORM.drop(columns="precipitation").to_csv(index=False), {}, "has no column of precipitation"),
        (
            CLEAN.replace("03:00:00,1.5", "03:00:00,"),
            {},
            "missing or not believable in 2 of 72 rows, from 2024-01-12 03:00",
        ),
        (CLEAN.replace("03:00:00,1.5", "03:00:00,-9999"), {}, "precipitation in"),
        (CLEAN.replace("-6.5", "266.65"), {}, "temperature in"),
        (epw(999), {}, "is missing or not believable in 8760 of 8760 rows"),
        (STORM.drop([30, 31]).to_csv(index=False), {}, "has a gap from 2024-01-13 06:00 to 2024-01-13 08:00"),
        (pd.concat([STORM, STORM[5:6]]).to_csv(index=False), {}, "has two rows for 2024-01-12 05:00"),
        (CLEAN.replace("03:00:00,1.5", "03:00:00,lots"), {}, 'line 5 of "weather.csv" has "lots" for precipitation'),
        (CLEAN.replace("2024-01-12 03", "soon"), {}, 'line 5 of "weather.csv" has "soon:00:00" for a time'),
        (CLEAN.replace("1.5", "1,5"), {}, "has more cells than its header"),
        (CLEAN.replace("wind", "wind (furlongs)"), {}, "has a unit that is not known"),
        ("\n".join(dated("%d/%m/%Y %H:%M").split("\n")[:20]), {}, "could be either way round"),
        (STORM[::3].to_csv(index=False), {}, "for each row or for each hour"),
        (CLEAN, {"start": "2023-01-01"}, "weather.start: is outside the file"),
        (CLEAN, {"end": "2024-02-01"}, "weather.end: must be after the start and within the file"),
        (CLEAN.encode("utf-16"), {}, "is not UTF-8"),
        ("", {}, "has no header"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_bad_file_is_named(text, keys, message, tmp_path):
    keys = {name: value for name, value in ({"units": "metric"} | keys).items() if value is not None}
    assert message in refusal(driven(saved(tmp_path, text), **keys))


def test_a_gap_outside_the_span_does_no_harm(tmp_path):
    file = saved(tmp_path, STORM.drop([30, 31]).to_csv(index=False))
    assert climate(file, end="2024-01-12").duration == climate(file, start="2024-01-14").duration == 86_400


def test_fahrenheit_taken_for_celsius_is_refused_and_check_says_what_was_read(tmp_path):
    file = saved(tmp_path, "DATE,PRCP,SNOW,TMAX,TMIN\n2024-01-12,1,12,32,14\n2024-01-13,1,0,50,41\n")
    assert "weather.units: most of the snow" in refusal(driven(file, units="metric"))
    found = api.check(driven(file, units="us"))["weather"]
    assert (found.pop("start"), found.pop("end")) == ("2024-01-12 00:00", "2024-01-14 00:00")
    assert found == pytest.approx({"coldest_c": -5, "warmest_c": 7.5, "snowfall_mm": 25.4, "rain_mm": 25.4})


def test_the_shared_files_are_read_or_refused_for_their_precipitation():
    folder = reference_data("snow/weather")
    for name in ("chicago_ohare_tmy3.epw", "sandpoint_703165TY_jan_feb.csv"):
        assert "precipitation in" in refusal(driven(folder / name, site={}))
        assert climate(folder / name, precipitates=False, site={}).duration >= 59 * 86_400
    assert "weather.units: missing" in refusal(driven(folder / "noaa_jfk_2009-10.csv"))
    daily = climate(folder / "openmeteo_berlin_daily_imperial.csv", site={}, units=None).columns
    inches = pd.read_csv(folder / "openmeteo_berlin_daily_imperial.csv", skiprows=3)["precipitation_sum (inch)"]
    assert (daily["snowfall"] + daily["rain"]).sum() * 3600 == pytest.approx(25.4 * inches.sum())


def test_a_file_drives_the_wind_and_air_of_every_effect(tmp_path):
    sim = ss.Simulation(plume(weather={"file": saved(tmp_path, CLEAN), "units": "metric"}, site=SITE))
    assert sim["gas"].temperature.values.max() == -6.5
    assert sim["gas"].velocity.values[..., 0].mean() > 0.5


def test_the_cover_stands_still_after_the_files_end(tmp_path):
    sim = ss.Simulation(driven(saved(tmp_path, CLEAN), units="metric", end="2024-01-12T03:00", snow={"area": [1, 1]}))
    sim.advance(3)
    ended = sim.stats()
    sim.advance(50)
    assert sim.stats() == ended
    assert ended["snow"]["snowfall_mm"] == pytest.approx(4.5)


@pytest.mark.parametrize("columns", [4, 9])
def test_the_winter_at_col_de_porte(columns):
    assert rmse(*col_de_porte(reference_data("snow"), columns)) < 0.1


def test_the_winter_at_jfk():
    assert rmse(*jfk(reference_data("snow"))) < 0.06


def test_the_report_covers_the_file_and_sums_up_its_storms(tmp_path):
    objects = {
        "=roof": slab(light_transmittance=0.5),
        "house": {"type": "greenhouse", "length": 4, "position": [5, 0, 0]},
    }
    files = ss.report(driven(saved(tmp_path, CLEAN), objects, units="metric"), tmp_path / "out")
    assert [file.name for file in files] == ["snow.csv", "snow.depth.png", "snow.png", "snow.storms.csv"]
    table, storms = pd.read_csv(files[0], parse_dates=["time"]), pd.read_csv(files[3])
    assert table.time.tolist() == [*TIMES, pd.Timestamp("2024-01-15")]
    assert table.depth_m[6] == pytest.approx(9 / 73, rel=0.06)
    assert storms[["start", "end", "snowfall_mm"]].values.tolist() == [
        ["2024-01-12T00:00:00", "2024-01-12T06:00:00", 9],
        ["2024-01-14T00:00:00", "2024-01-14T06:00:00", 9],
    ]
    assert storms.peak_depth_m.max() == table.depth_m.max()
    last = table.iloc[-1]
    assert 0 < last["'=roof_mean_load_pa"] < last["'=roof_peak_load_pa"]
    assert 0 < last["house_solar_j"] < 0.4 * last["house_solar_bare_j"]
    assert storms.house_solar_lost_j.sum() == pytest.approx(last.house_solar_bare_j - last.house_solar_j)


def test_a_report_without_a_file_follows_the_scene(tmp_path):
    table = pd.read_csv(ss.report(snowy({"roof": slab()}), tmp_path, seconds=2, fps=2)[0])
    assert table.time.tolist() == [0, 0.5, 1, 1.5, 2]
    assert table.roof_mean_load_pa.tolist() == pytest.approx(9.80665 * np.arange(5))


@pytest.mark.parametrize("tilt", [0, 30])
def test_a_bare_roofs_solar_energy_is_pvlibs(tilt, tmp_path):
    import pvlib

    file = reference_data("snow/weather/chicago_ohare_tmy3.epw")
    roof = {"roof": slab([3.1, 2.05, 0], rotation=[tilt, 0, 0], light_transmittance=0.8)}
    scene = driven(file, roof, {}, {"precipitation": 0}, start="2001-01-01", end="2001-01-31")
    found = pd.read_csv(ss.report(scene, tmp_path)[0]).iloc[-1]
    data, site = pvlib.iotools.read_epw(file)
    data = data[: 31 * 24]
    sun = pvlib.solarposition.get_solarposition(
        data.index + pd.Timedelta(minutes=30), site["latitude"], site["longitude"]
    )
    parts = (sun.zenith.values, sun.azimuth.values, data.dni.values, data.ghi.values, data.dhi.values)
    expected = pvlib.irradiance.get_total_irradiance(tilt, 180, *parts, albedo=0.2)["poa_global"].sum()
    assert found.roof_solar_j == found.roof_solar_bare_j == pytest.approx(0.8 * 3.1 * 2.05 * 3600 * expected, rel=0.01)
