"""Simulated against observed depths of snow. Each function gives the root mean square error and the bias [m]."""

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


def col_de_porte_errors(data, scratch, columns):
    """From the first 4 columns, the rest being estimated, or from all 9."""
    names = [
        "year",
        "month",
        "day",
        "hour",
        "shortwave",
        "longwave",
        "snowfall",
        "rain",
        "air",
        "humidity",
        "wind",
        "pressure",
    ]
    met = pd.read_csv(data / "col_de_porte/met_CdP_0506.txt", sep=r"\s+", names=names)
    met = met.assign(time=pd.to_datetime(met[names[:4]]), temperature=met.air - 273.15, snowfall=3600 * met.snowfall)
    met["precipitation"] = met.snowfall + 3600 * met.rain
    kept = ["time", "precipitation", "temperature", "wind", "shortwave", "longwave", "humidity", "pressure", "snowfall"]
    met[kept[:columns]].to_csv(scratch / "winter.csv", index=False)
    observed = np.loadtxt(data / "col_de_porte/obs_CdP_0506.txt")[:, 5]
    errors = (daily_depths(scratch / "winter.csv", "metric", 45.3, 5.77, len(observed)) - observed)[observed >= 0]
    return np.sqrt(np.mean(errors**2)), errors.mean()


def jfk_errors(data):
    """From December to March."""
    days = pd.read_csv(file := data / "weather/noaa_jfk_2009-10.csv")
    errors = daily_depths(file, "us", 40.64, -73.78, len(days)) - 0.0254 * days.SNWD
    errors = errors[days.DATE.between("2009-12-01", "2010-03-31")]
    return np.sqrt(np.mean(errors**2)), errors.mean()
