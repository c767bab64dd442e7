"""Spectra, spreading and dispersion, against other packages' values and against their own integrals."""

import math
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from helpers import ocean, reference_data, refusal

import seasmoke as ss
from seasmoke.ocean import dispersion, spectra, spreading
from seasmoke.scene.ocean import Spectrum

G = 9.80665
HERTZ = np.geomspace(0.01, 20, 20_000)


def golden(name):
    return pd.read_csv(reference_data(f"ocean/golden/{name}.csv"))


def sea(wind=None, **keys):
    return ss.Simulation(ocean(wind, resolution=64, cascades=1, **keys))["sea"]


def hs_of(view):
    return 4 * math.sqrt(np.trapezoid(view.spectrum(HERTZ), HERTZ))


def test_a_stated_sea_has_the_golden_spectrum():
    for (model, hs, tp, gamma), rows in golden("pm_jonswap_hs_tp").groupby(["model", "hs_m", "tp_s", "gamma"]):
        view = sea(spectrum={"pm": "pierson_moskowitz"}.get(model, model), hs=hs, tp=tp, gamma=gamma)
        np.testing.assert_allclose(view.spectrum(rows.f_hz), rows.S_waveresponse, 1e-7)


def test_a_wind_sea_has_the_golden_spectrum():
    for (model, wind, fetch), rows in golden("pm_jonswap_alpha_fp").fillna(0).groupby(["model", "u10_ms", "fetch_m"]):
        view = sea(wind, fetch=fetch) if model == "jonswap" else sea(wind, spectrum="pierson_moskowitz")
        np.testing.assert_allclose(view.spectrum(rows.f_hz), rows.S_wavespectra, 1e-7)


def test_the_other_golden_tables():
    for (fp, alpha, gamma, depth), rows in golden("tma").groupby(["fp_hz", "alpha", "gamma", "depth_m"]):
        np.testing.assert_allclose(spectra.tma(rows.f_hz.values, fp, alpha, gamma, depth), rows.S_tma_wavespectra, 2e-3)
    for (hs, tp, q), rows in golden("ochi_hubble").groupby(["hs_m", "tp_s", "q"]):
        np.testing.assert_allclose(spectra.ochi_hubble_term(rows.f_hz, 1 / tp, hs, q), rows.S_waveresponse, 1e-7)
    rows = golden("spreading_cos2s")
    np.testing.assert_allclose(
        spreading.cos2s(np.radians(rows.theta_deg), rows.s), rows.D_waveresponse_per_rad, 1e-7, 1e-15
    )
    for depth, rows in golden("dispersion").groupby("depth_m"):
        k = dispersion.wave_number(2 * math.pi * rows.f_hz.values, depth, tension=0)
        np.testing.assert_allclose(k, rows.k_mhkit, 1e-7)
        np.testing.assert_allclose(dispersion.group_speed(k, depth, tension=0), rows.cg_mhkit, 1e-7)


@pytest.mark.parametrize("depth", [0.05, 3, 1e6])
def test_dispersion_is_inverted_and_differentiated(depth):
    k = np.geomspace(1e-4, 5e3, 200)
    omega = dispersion.angular_frequency(k, depth)
    np.testing.assert_allclose(dispersion.wave_number(omega, depth), k, 1e-9)
    slope = (dispersion.angular_frequency(k * (1 + 1e-7), depth) - omega) / (k * 1e-7)
    np.testing.assert_allclose(dispersion.group_speed(k, depth), slope, 1e-5)


@pytest.mark.parametrize("law", spreading.BY_NAME.values())
def test_spreading_integrates_to_one_and_is_narrowest_near_the_peak(law):
    angle, x = np.linspace(-math.pi, math.pi, 4001), np.array([[0.3], [0.8], [1.0], [1.3], [3], [30]])
    density = law(angle, x, 1.2)
    np.testing.assert_allclose(np.trapezoid(density, angle), 1, 2e-3)
    assert density[:, 2000].argmax() == 2


@pytest.mark.parametrize("name", get_args(Spectrum))
def test_every_spectrum_has_the_stated_height_and_period(name):
    view = sea(spectrum=name, hs=3, tp=9, depth=12)
    assert hs_of(view) == pytest.approx(3, rel=0.004)
    assert view.stats()["hs_m"] == pytest.approx(3, rel=0.004)
    assert view.stats()["tp_s"] == pytest.approx(9, rel=0.02)


@pytest.mark.parametrize("name", get_args(Spectrum))
def test_every_spectrum_gives_about_the_same_wind_sea(name):
    assert hs_of(sea(15, spectrum=name, fetch=50e3)) == pytest.approx(hs_of(sea(15, fetch=50e3)), rel=0.25)


def test_a_very_sharp_peak_keeps_its_height():
    assert hs_of(sea(hs=2, tp=8, gamma=20)) == pytest.approx(2, rel=1e-3)


def test_waves_grow_with_fetch_up_to_a_developed_sea():
    heights = [hs_of(sea(10, fetch=fetch)) for fetch in np.geomspace(20e3, 1e6, 12)]
    assert (np.diff(heights) > -1e-4).all()
    assert heights[-1] == pytest.approx(0.2413 * 100 / G, rel=1e-3)


@pytest.mark.parametrize(("force", "low", "high"), [(4, 1, 2), (5, 2, 3), (6, 3, 4), (8, 5.5, 7.5), (9, 7, 10)])
def test_a_beaufort_number_gives_the_heights_of_the_scale(force, low, high):
    assert low <= hs_of(sea(beaufort=force)) <= high


def test_the_wind_is_taken_at_ten_metres():
    low = {"speed": 8, "reference_height": 2}
    assert hs_of(sea(low)) == pytest.approx(hs_of(sea(8 * math.log(10 / 2e-4) / math.log(2 / 2e-4))), rel=1e-3)


def test_shallow_water_holds_a_smaller_wind_sea():
    assert hs_of(sea(15, depth=4)) < 0.6 * 4


def test_swells_add_their_variance():
    view = sea(hs=1, tp=4, swell=[{"hs": 2, "tp": 14, "direction": 90}, {"hs": 2, "tp": 9}])
    assert view.stats()["hs_m"] == pytest.approx(3, rel=0.002)
    assert (view.stats()["tp_s"], view.stats()["direction_deg"]) == pytest.approx((14, 90), rel=0.01)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"hs": 2, "beaufort": 4}, 'effects.sea.beaufort: contradicts "hs"'),
        ({"tp": 8, "fetch": 1e4}, 'effects.sea.fetch: contradicts "tp"'),
        ({"buoy": "a.data_spec", "hs": 1}, 'effects.sea.hs: contradicts "buoy"'),
        ({"spectrum": "phillips", "gamma": 3}, 'effects.sea.gamma: contradicts spectrum "phillips"'),
        ({"spread": 3}, 'effects.sea.spread: contradicts spreading "hasselmann"'),
        ({"dept": 3}, 'effects.sea.dept: unknown key. Did you mean "depth" (m)?'),
        ({"swell": [{"hs": -1}]}, "effects.sea.swell[0].hs: must be greater than or equal to 0 (m)"),
        ({"buoy": {"fil": "a"}}, "effects.sea.buoy.fil: unknown key"),
        ({"probes": [[1, 2, 3]]}, "effects.sea.probes[0]: must be two numbers"),
        ({"resolution": 10**6}, "effects.sea.resolution: must be less than or equal to 2048"),
    ],
)
def test_a_mistake_is_named(keys, message):
    assert message in refusal(ocean(**keys))


def test_there_is_one_ocean():
    assert '"a" is the ocean already' in refusal({"effects": {"a": ss.Ocean(), "b": ss.Ocean()}})
