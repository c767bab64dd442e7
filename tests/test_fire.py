"""Fire against measurements, and against its own books."""

import pytest
from helpers import assert_ledger_closes, ball, mass, plume, run

import seasmoke as ss
from seasmoke.gas.laws import ENTHALPY
from validation.fire import against_heskestad, against_mccaffrey


@pytest.mark.parametrize(("kilowatts", "diameter", "solid"), [(15, 0.25, False), (200, 0.6, True), (2000, 1.2, False)])
def test_flame_height_and_power(kilowatts, diameter, solid):
    height, power = against_heskestad(kilowatts, diameter, solid=solid)
    assert height == pytest.approx(1, abs=0.25)
    assert power == pytest.approx(1, abs=0.1)


def test_the_plume_above_a_45_kw_fire():
    speed, temperature = against_mccaffrey(cell=0.03)
    assert speed == pytest.approx(1, abs=0.3)
    assert temperature == pytest.approx(1, abs=0.4)


def fire(**keys):
    return {"type": "fire", "rate": None, "power": 20e3} | keys


def test_soot_and_heat_follow_from_the_fuel():
    sim = run(plume(effect=fire(stop=0.1, soot_yield=0.04, heat_of_combustion=40e6)), 1)
    assert mass(sim["gas"].density) == pytest.approx(0.04 * 2e3 / 40e6, rel=0.01)
    temperature = sim["gas"].temperature
    heat = ENTHALPY * (1 - 288.15 / (temperature.values.astype(float) + 273.15)).sum() * temperature.cell**3
    assert heat == pytest.approx(0.7 * 2e3, rel=0.02)
    assert_ledger_closes(sim)


def test_an_explosion_releases_its_energy_and_makes_room():
    scene = {"objects": {"charge": ball(0.4, (0, 0, 3))}}
    scene["effects"] = {"blast": {"type": "fire", "source": "charge", "energy": 2e7, "start": 0.1}}
    sim, released, widest = ss.Simulation(scene, quality="draft"), 0, 0
    sim.advance(0.1)
    assert sim.stats()["blast"]["emitted_kg"] == 0
    for _ in range(240):
        sim.advance(1 / 200)
        released += mass(sim["blast"].flame) / 200
        hot = sim["blast"].temperature
        widest = max(widest, (hot.values > 300).sum() * hot.cell**3)
    assert released == pytest.approx(2e7, rel=0.05)
    assert widest == pytest.approx(0.7 * 2e7 / ENTHALPY, rel=0.7)
    assert_ledger_closes(sim)


def test_a_fire_without_soot_still_burns_and_shines():
    clean, sooty = (run(plume(effect=fire(soot_yield=share), sun={"elevation": -20}), 1) for share in (0, 0.01))
    assert mass(clean["gas"].flame) == pytest.approx(20e3, rel=0.05)
    brightest = [int(sim.render((64, 64)).rgb[..., 0].max()) for sim in (clean, sooty)]
    assert min(brightest) > 150
