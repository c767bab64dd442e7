"""Simulated against observed depths of snow. Each winter gives both for its days [m]."""

import tempfile

import numpy as np
import pandas as pd

import seasmoke as ss


def daily_depths(file, units, latitude, longitude, days):
    """The mean of each day's hours, on open ground."""
    snow = ss.Snow(area=(1, 1), cell=1, flakes=0, time_scale=3600)
    site, weather = ss.Site(latitude=latitude, longitude=longitude), ss.Weather(file=file, units=units)
    sim, depths = ss.Simulation(ss.Scene(site=site, weather=weather, effects={"snow": snow})), []
    for _ in range(24 * days):
        sim.advance(1)
        depths.append(sim.stats()["snow"]["depth_m"])
    return np.reshape(depths, (days, 24)).mean(axis=1)


def col_de_porte(data, columns):
    """From the first 4 columns, the rest being estimated, or from all 9."""
    names = "year month day hour shortwave longwave snowfall rain air humidity wind pressure".split()  # noqa: SIM905
    met = pd.read_csv(data / "col_de_porte/met_CdP_0506.txt", sep=r"\s+", names=names)
    met = met.assign(time=pd.to_datetime(met[names[:4]]), temperature=met.air - 273.15, snowfall=3600 * met.snowfall)
    met["precipitation"] = met.snowfall + 3600 * met.rain
    kept = ["time", "precipitation", "temperature", "wind", "shortwave", "longwave", "humidity", "pressure", "snowfall"]
    observed = np.loadtxt(data / "col_de_porte/obs_CdP_0506.txt")[:, 5]
    with tempfile.TemporaryDirectory() as folder:
        met[kept[:columns]].to_csv(file := f"{folder}/winter.csv", index=False)
        return daily_depths(file, "metric", 45.3, 5.77, len(observed)), np.where(observed >= 0, observed, np.nan)


def jfk(data):
    """From December to March."""
    days = pd.read_csv(file := data / "weather/noaa_jfk_2009-10.csv")
    winter = days.DATE.between("2009-12-01", "2010-03-31").to_numpy()
    return daily_depths(file, "us", 40.64, -73.78, len(days))[winter], 0.0254 * days.SNWD.to_numpy()[winter]


def rmse(simulated, observed):
    return np.sqrt(np.nanmean((simulated - observed) ** 2))


def tables(plots, data):
    (alps, airport), data = plots.subplots(1, 2), data / "snow"
    winters = [
        (alps, "Col de Porte 2005–06", "hourly, in full", col_de_porte(data, 9)),
        (alps, "The same", "precipitation, temperature and wind", col_de_porte(data, 4)),
        (airport, "JFK airport, December 2009 to March 2010", "daily", jfk(data)),
    ]
    rows = [["Winter", "Weather given", "RMSE", "Bias"]]
    for axes, name, given, (simulated, observed) in winters:
        rows.append([name, given, f"{rmse(simulated, observed):.3f} m", f"{np.nanmean(simulated - observed):+.2f} m"])
        if not axes.lines:
            axes.plot(observed, "k.", markersize=3, label="observed")
            axes.set(title=name, xlabel="day", ylabel="depth (m)", ylim=(0, 1.45 * np.nanmax(observed)))
        axes.plot(simulated, label=given)
        axes.legend(fontsize="small", loc="upper left")
    return [rows]
