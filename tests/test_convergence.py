"""Results that do not depend on the frame rate, the cell, the threads or the place."""

import copy

import numpy as np
import pytest
from helpers import ball, centroid, in_new_process, path, plume, run

import seasmoke as ss
from seasmoke.gas.solver import GasSolver


def mean_height(fps=30, cell=0.0625):
    """Of the smoke's centroid, over its second and third seconds."""
    scene = plume(
        ball(0.25, (0, 0, 0.5)), domain={"size": [3, 3, 6], "cell": cell, "offset": [0, 0, 2.5]}, effect={"power": 8e3}
    )
    sim, heights = run(scene, 1, fps), []
    for _ in range(4):
        for _ in range(fps // 2):
            sim.advance(1 / fps)
        heights.append(centroid(sim["gas"].density)[2] - 0.5)
    return np.mean(heights)


def test_plume_height_does_not_depend_on_the_frame_rate():
    heights = [mean_height(fps) for fps in (24, 30, 120)]
    assert max(heights) / min(heights) < 1.1


def test_plume_height_hardly_depends_on_the_cell():
    assert mean_height(cell=0.03125) == pytest.approx(mean_height(cell=0.0625), rel=0.2)


def busy_scene(shift=0.0, seed=3):
    """Fire on a moving, solid source in gusty wind, under a spinning paddle."""
    vent = ball(0.12, path([shift, shift, 0.5], [shift + 4, shift, 0.9], 2), solid=True, visible=True)
    paddle = {"type": "box", "size": [0.8, 0.1, 0.2], "parent": "vent", "position": [0, 0, 0.7], "spin": 300}
    effect = {"type": "fire", "rate": None, "power": 30e3, "soot_yield": 0.05}
    return plume(vent, {"paddle": paddle}, {"follow": "scroll", "cell": 0.045}, effect, wind={"speed": 1.5}, seed=seed)


def fields(sim):
    gas = sim["gas"]
    return [gas.density.values, gas.temperature.values, gas.flame.values, gas.velocity.values]


def test_the_same_seed_gives_the_same_bits_on_any_number_of_threads():
    code = """
import hashlib, json
from test_convergence import busy_scene, run, ss
results = []
for sim in run(busy_scene(), 1, device="cpu"), ss.Simulation(ss.load("campfire").changed({"warmup": 1.1})):
    (name,) = sim.scene.effects
    arrays = [sim[name].density.values, sim[name].velocity.values, sim.render((96, 64)).rgb]
    results += [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays] + [sim.stats()]
print(json.dumps(results))
"""
    one, two, five = (in_new_process(code, QD_CPU_MAX_NUM_THREADS=count) for count in "125")
    assert one == two == five


def test_another_seed_gives_another_flow():
    assert not np.allclose(*(fields(run(busy_scene(seed=seed), 0.3))[2] for seed in (3, 4)))


def test_a_copy_continues_identically_and_rendering_changes_nothing():
    sim = run(busy_scene(), 0.6)
    sim.update({"wind.speed": 3, "objects.paddle.position": [0.2, 0, 0.8]})
    twin = copy.deepcopy(sim)
    assert twin._solvers["gas"].space is not sim._solvers["gas"].space  # only the State came along
    for _ in range(15):
        sim.advance(1 / 30)
        sim.render((32, 32))
    for _ in range(15):
        twin.advance(1 / 30)
    for ours, theirs in zip(fields(sim), fields(twin)):
        np.testing.assert_array_equal(ours, theirs)
    assert sim.stats() == twin.stats()


def test_a_scene_100_km_away_behaves_the_same():
    here, far = run(busy_scene(), 0.7), run(busy_scene(1e5), 0.7)
    assert far["gas"].density.origin - here["gas"].density.origin == pytest.approx([1e5, 1e5, 0], abs=1e-6)
    ours, theirs = here["gas"].density.values, far["gas"].density.values
    assert np.abs(ours - theirs).sum() < 0.01 * ours.sum()
    assert np.abs(here.render((96, 64)).transmittance - far.render((96, 64)).transmittance).max() < 0.02


def test_work_follows_the_smoke_and_not_the_box():
    def work(scale):
        domain = {"size": [2 * scale, 2 * scale, 3 * scale], "offset": [0, 0, 1.5 * scale - 0.4], "cell": 0.03125}
        solver: GasSolver = run(plume(domain=domain), 1)._solvers["gas"]
        assert solver.poisson.iterations <= 5
        return np.array([solver.state.smoke_tiles.sum(), solver.state.air_tiles.sum()])

    assert (work(4) <= 1.3 * work(1)).all()


def test_a_diverging_solve_is_an_error_and_stays_one():
    sim = ss.Simulation(plume(ball(0.01), effect={"power": 1e12}))
    for attempt in (lambda: sim.advance(0.1), sim.render, sim.stats):
        with pytest.raises(ss.DivergenceError, match=r"effects.gas: the solve diverged"):
            attempt()


@pytest.mark.parametrize("field", ["pressure", "heat"])
def test_a_nan_is_an_error_and_not_empty_air(field):
    sim = run(plume(), 0.3)
    solver = sim._solvers["gas"]
    array = solver.state.pressure if field == "pressure" else solver.state.load.heat
    values = array.to_numpy()
    values[values.argmax()] = np.nan
    array.from_numpy(values)
    with pytest.raises(ss.DivergenceError):
        sim.advance(0.1)


@pytest.mark.parametrize(
    "scene", [plume(effect={"diffusivity": 1e6}), plume(ball(position=path([0, 0, 1], [1e6, 0, 1], 1)))]
)
def test_what_would_take_for_ever_is_refused(scene):
    with pytest.raises(ss.SceneError, match=r"effects\.gas.*(too large|past the limit)"):
        run(scene, 0.1)
