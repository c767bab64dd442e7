"""The surface: how high it is, how it moves, and how it follows the wind."""

import math

import numpy as np
import pytest
from helpers import in_new_process, ocean, scattered

import seasmoke as ss
from seasmoke import device
from seasmoke.numerics.fft import InverseFft

G = 9.80665


def heights_after(sim, seconds, points):
    sim.advance(seconds)
    return sim["sea"].height(points)


def heading(sim, reach):
    """The compass direction that the waves come from: under a crest, the water moves with them."""
    points = scattered(reach, 20_000)
    east, north = sim["sea"].height(points) @ sim["sea"].velocity(points)[:, :2]
    return math.degrees(math.atan2(-east, -north)) % 360


@pytest.mark.parametrize(("side", "own"), [(64, True), (128, True), (64, False)])
def test_the_transform_is_numpys(side, own):
    device.start()
    fft, columns = InverseFft(2, side, side // 4, own_kernel=own), side // 4
    spectra = np.zeros((*fft.spectra.shape, 2), np.float32)
    spectra[:, :, :columns] = np.random.default_rng(0).normal(size=(2, side, columns, 2))
    device.write(fft.spectra, spectra)
    fields = fft()
    expected = np.fft.irfft2(spectra[..., 0] + 1j * spectra[..., 1], (side, side), norm="forward")
    np.testing.assert_allclose(
        fields if isinstance(fields, np.ndarray) else device.read(fields), expected.ravel(), atol=1e-3
    )


@pytest.mark.parametrize(
    ("hs", "tp", "keys"),
    [
        (0.1, 1.5, {"resolution": 64, "cascades": 1}),
        (0.1, 14, {"resolution": 64, "cascades": None}),
        (2, 8, {"resolution": 100, "cascades": 3, "gamma": 7}),
        (2, 8, {"resolution": 512, "cascades": 1, "spreading": "mitsuyasu", "choppiness": 3}),
        (1, 10, {"depth": 3, "spectrum": "tma", "spreading": "cos2s", "spread": 75}),
        (4, 9, {"spectrum": "ochi_hubble", "spreading": "donelan_banner", "resolution": 64, "cascades": 1}),
        (15, 16, {"resolution": 256, "spectrum": "pierson_moskowitz", "spreading": "hasselmann_simple"}),
        (15, 9, {"resolution": 64, "cascades": 1}),
    ],
)
def test_four_deviations_are_the_significant_height(hs, tp, keys):
    for seed in (0, 1, 2**70):
        heights = ss.Simulation(ocean(hs=hs, tp=tp, scene={"seed": seed}, **keys))["sea"].height(scattered(100 * tp**2))
        assert 4 * heights.std() == pytest.approx(hs, rel=0.02)
        assert abs(heights.mean()) < 0.005 * hs


@pytest.mark.parametrize(("direction", "depth"), [(270, None), (35, None), (180, 2.0), (300, 10.0)])
def test_each_wave_travels_its_way_at_its_speed(direction, depth):
    sim, pixel = ss.Simulation(ocean(0, hs=0.3, tp=8, direction=direction, depth=depth)), 4.0
    points, window = pixel * np.indices((512, 512)).transpose(1, 2, 0), np.outer(np.hanning(512), np.hanning(512))
    before, after = (np.fft.fft2(window * heights_after(sim, span, points)) for span in (0, 0.5))
    east, north = np.meshgrid(*[2 * math.pi * np.fft.fftfreq(512, pixel)] * 2, indexing="ij")
    k, cross = np.hypot(east, north), before * after.conj()
    along = -east * math.sin(math.radians(direction)) - north * math.cos(math.radians(direction))
    weights = np.abs(cross) * (along > 0.5 * k)
    omega = np.sqrt(G * k * np.tanh(k * (depth or 1e4)))
    assert np.average(np.angle(cross) / 0.5, weights=weights) == pytest.approx(np.average(omega, weights=weights), 0.03)
    assert math.remainder(heading(sim, 5e3) - direction, 360) == pytest.approx(0, abs=2)


def test_choppiness_sharpens_crests():
    """The surface bends more sharply downward than upward."""
    seas = [ss.Simulation(ocean(hs=3, tp=6, choppiness=choppiness))["sea"] for choppiness in (0, 1.5)]
    triples = scattered(5e3) + np.array([[[-2, 0]], [[0, 0]], [[2, 0]]])
    bends = (np.diff(sea.height(triples), 2, axis=0) for sea in seas)
    smooth, choppy = (np.mean((bend / bend.std()) ** 3) for bend in bends)
    assert choppy < -0.5 < -0.1 < smooth < 0.1


def test_the_surface_moves_with_its_water():
    """∂h/∂t = w − u·∇h."""
    sim, points = ss.Simulation(ocean(0, hs=1, tp=5, depth=8, resolution=512, cascades=1)), scattered(300, 5000)
    sea, step = sim["sea"], 0.02
    velocity, before = sea.velocity(points), sea.height(points)
    risen = heights_after(sim, step, points + step * velocity[:, :2]) - before
    assert np.std(risen / step - velocity[:, 2]) < 0.04 * velocity[:, 2].std()


@pytest.mark.parametrize("depth", [None, 15.0])
def test_velocity_fades_with_depth_as_linear_theory_says(depth):
    from seasmoke.ocean.dispersion import wave_number

    sea, hertz = ss.Simulation(ocean(0, hs=0.5, tp=8, depth=depth))["sea"], np.linspace(0.05, 0.6, 500)
    k, bed = wave_number(2 * math.pi * hertz, depth or 1e4), depth or 200
    for below in (1.5, 7, 15):
        velocity = sea.velocity(np.c_[scattered(1e4, 40_000), np.full(40_000, -below)])
        gains = (
            2 * math.pi * hertz * np.array([np.cosh(k * (bed - below)), np.sinh(k * (bed - below))]) / np.sinh(k * bed)
        )
        expected = np.sqrt(np.trapezoid(gains**2 * sea.spectrum(hertz), hertz))
        found = np.sqrt([velocity[:, :2].var(axis=0).sum(), velocity[:, 2].var()])
        assert found == pytest.approx(expected, rel=0.03, abs=1e-3)


@pytest.mark.parametrize(("before", "after"), [(5, 20), (0, 12), (18, 3)])
def test_the_sea_reaches_a_new_wind_without_a_jump(before, after):
    sim, points = ss.Simulation(ocean(before, cascades=1)), scattered(5e3, 4000)
    sim.update({"wind.speed": after, "wind.direction": 20})
    frames = np.array([heights_after(sim, span, points) for span in [0] + [1 / 30] * 150])
    goal = ss.Simulation(ocean({"speed": after, "direction": 20})).stats()["sea"]
    steady = 2 * math.pi / 30 * math.sqrt(0.002 * G * max(goal["hs_m"], 4 * frames[0].std()))  # above f × σ
    changes = np.diff(frames, axis=0).std(axis=1)
    assert changes.max() < 1.2 * steady
    assert np.abs(np.diff(changes)).max() < 0.04 * changes.max()
    assert 4 * heights_after(sim, 90, scattered(2e4)).std() == pytest.approx(goal["hs_m"], rel=0.02)
    assert sim.stats()["sea"]["tp_s"] == pytest.approx(goal["tp_s"], rel=1e-3)
    assert heading(sim, 2e4) == pytest.approx(20, abs=3)


def test_a_keyframed_wind_turns_the_sea_short_waves_first_and_keeps_its_height():
    sim = ss.Simulation(ocean({"speed": 10, "direction": {"times": [0, 1], "values": [300, 30]}}, response=20))
    hs = sim.stats()["sea"]["hs_m"]
    sim.advance(8)
    assert sim.stats()["sea"]["hs_m"] == pytest.approx(hs, rel=0.01)
    assert 5 < math.remainder(heading(sim, 1e4) - sim.stats()["sea"]["direction_deg"], 360) < 45
    sim.advance(1e4)
    assert sim.stats()["sea"]["direction_deg"] == 30


@pytest.mark.parametrize("hours", [10, 1000])
def test_the_surface_stays_as_smooth_in_time(hours):
    sim, points = ss.Simulation(ocean(10)), scattered(2e3, 5000)

    def jitter():
        return np.diff([heights_after(sim, 0.01, points) for _ in range(6)], 2, axis=0).std()

    start = jitter()
    sim.advance(3600 * hours)
    assert jitter() == pytest.approx(start, rel=0.1)


def test_a_point_far_away_is_as_exact_as_one_near():
    sea, line = ss.Simulation(ocean(3))["sea"], np.c_[np.arange(20_000) * 1e-3, np.zeros(20_000)]
    near, far = sea.height([line, line + 5e6])
    assert np.abs(np.diff(far)).max() < 2 * np.abs(np.diff(near)).max() < 1e-3
    assert sea.height(line[7] + 5e6) == far[7]


def test_a_finer_sea_is_the_same_sea():
    coarse, fine = (ss.Simulation({"effects": {"sea": ss.Ocean()}}, quality=q)["sea"] for q in ("draft", "standard"))
    other = ss.Simulation({"seed": 1, "effects": {"sea": ss.Ocean()}}, quality="draft")["sea"]
    alike = np.corrcoef([sea.height(scattered(2e3)) for sea in (coarse, fine, other)])[0]
    assert alike[1] > 0.998
    assert abs(alike[2]) < 0.05


def test_no_tile_repeats():
    sim, points = ss.Simulation(ocean(10)), scattered(2e4)
    for size in 2**20 / sim.frame().surfaces.sea.table[:, 0].astype(float):
        for shift in ([size, 0], [0, 2 * size]):
            slopes = [
                np.diff(sim["sea"].height([at, at + np.array([1, 0])]), axis=0)[0] for at in (points, points + shift)
            ]
            assert abs(np.corrcoef(slopes)[0, 1]) < 0.08


def test_no_wind_is_a_flat_sea():
    sim = ss.Simulation(ocean(0, {"ball": {"type": "sphere", "floats": True}}))
    assert not heights_after(sim, 1, scattered(100, 100)).any()
    assert not sim["sea"].velocity([[0, 0, -1]]).any()
    assert not sim["sea"].spectrum([0, 0.1, 1]).any()
    assert sim.stats()["sea"] == {"hs_m": 0, "tp_s": 0, "direction_deg": 0, "whitecap_fraction": 0}


def test_queries_keep_their_shape_and_refuse_what_is_no_point():
    sea = ss.Simulation(ocean())["sea"]
    assert sea.height([]).shape == (0,)
    assert sea.height([1, 2]).shape == ()
    assert sea.velocity(np.zeros((4, 5, 3))).shape == (4, 5, 3)
    assert sea.height([[1, 2, 99]]) == sea.height([[1, 2]])
    for points in ([[1, np.nan]], [[1, 2, 3, 4]], "here", [[1, 2], [3]], 5):
        with pytest.raises(ss.SceneError, match="points: must"):
            sea.height(points)


def fingerprint(copied=False):
    sim = ss.Simulation(ocean(12, {"raft": {"type": "box", "floats": True}}))
    sim.update({"wind.speed": 22, "objects.raft.position": [3, 0, 0]})
    sim.advance(0.7)
    sim = sim.copy() if copied else sim
    sim.advance(0.9)
    picture = sim.render((40, 30)).rgb.tolist()
    return [sim["sea"].height(scattered(99, 2000)).tolist(), sim["raft"].rotation.tolist(), sim.stats(), picture]


def test_a_copy_and_another_thread_count_give_the_same_bits():
    code = "import json, test_waves; print(json.dumps(test_waves.fingerprint()))"
    assert fingerprint() == fingerprint(copied=True) == in_new_process(code, QD_CPU_MAX_NUM_THREADS="3")
