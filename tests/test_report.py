"""`seasmoke report`, and `render --loop`."""

import numpy as np
import pandas as pd
import pytest
from helpers import ocean, plume
from PIL import Image
from test_commands import seasmoke

import seasmoke as ss


def test_a_seas_report_holds_its_records_and_its_measured_spectra(tmp_path):
    scene = ss.load(ocean(hs=2, tp=7, direction=120, probes=[[0, 0], [30, -4]]))
    (tmp_path / "a.toml").write_text(ss.to_toml(scene))
    done = seasmoke("report", "a.toml", "-o", "out", "--seconds", "2", "--fps", "10", cwd=tmp_path)
    names = [f"sea.{part}{kind}" for part in ("", "spectrum.", "directions.") for kind in ("csv", "png")]
    assert sorted(done.stdout.replace("\\", "/").split()) == sorted(f"out/{name}" for name in names)
    history, spectrum, directions = (pd.read_csv(tmp_path / "out" / name) for name in names[::2])
    assert all(np.std(Image.open(tmp_path / "out" / name)) > 10 for name in names[1::2])

    (sim := ss.Simulation(scene)).advance(2)
    assert history.time.tolist() == pytest.approx(np.arange(21) / 10)
    assert history.iloc[-1][["height_1_m", "height_2_m"]].tolist() == pytest.approx(
        sim["sea"].height([[0, 0], [30, -4]])
    )
    hertz, target, realised = spectrum.values.T
    assert target == pytest.approx(sim["sea"].spectrum(hertz), rel=1e-5, abs=1e-12)
    assert np.abs(realised.cumsum() - target.cumsum()).max() < 0.05 * target.sum()
    for column in directions.columns[2:]:
        peak = directions.loc[directions[column].idxmax()]
        assert (peak.frequency_hz, peak.from_deg) == pytest.approx((1 / 7, 120), rel=0.17)
    assert directions.iloc[:, 3].sum() == pytest.approx(directions.iloc[:, 2].sum(), rel=0.08)


def test_smoke_and_a_flat_sea_report_under_any_name(tmp_path):
    scene = plume(wind={"speed": 0})
    scene["effects"] = {"/a\\b $x^$": scene["effects"]["gas"], "海": ocean()["effects"]["sea"]}
    files = ss.report(scene, tmp_path, frames=3)
    assert sorted(tmp_path.iterdir()) == files
    assert pd.read_csv(tmp_path / "%2Fa%5Cb $x^$.csv").emitted_kg.tolist() == pytest.approx(np.arange(4) * 1e-4 / 30)
    assert not pd.read_csv(tmp_path / "海.spectrum.csv").realised_m2_per_hz.any()


def test_a_fires_report_has_its_flames(tmp_path):
    scene = {"effects": {"blaze": {"type": "fire", "power": 100e3}}}
    ss.report(scene, tmp_path, seconds=2, fps=10, quality="draft")
    table = pd.read_csv(tmp_path / "blaze.csv")[["heat_release_w", "flame_tip_m", "hottest_c"]]
    assert table.iloc[0].tolist() == pytest.approx([0, 0, 15])
    watts, tip, hottest = table[10:].mean()
    assert watts == pytest.approx(100e3, rel=0.03) and 0.7 < tip < 1.6 and 800 < hottest < 1950  # an adiabatic flame


def test_a_looped_render_comes_back_to_its_start(tmp_path):
    last = ss.render(ocean(), tmp_path / "a.png", frames=12, loop=True, size=(64, 36))[0]
    first = ss.Simulation(ocean(loop=0.4)).render((64, 36)).rgb
    assert np.abs(first.astype(int) - Image.open(last)).mean() < 0.1
    with pytest.raises(ss.SceneError, match="loop: only an ocean repeats"):
        ss.render(plume(), tmp_path / "b.png", loop=True)
