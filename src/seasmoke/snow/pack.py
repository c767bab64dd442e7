"""Each node's snow as one layer: it gains what lands, settles, ages, and melts by its balance of energy.

Constants that name no source are the defaults of the Factorial Snow Model (Essery 2015).
"""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Floats, Static, Vec3, Vec4, kernel, qd, row
from seasmoke.numerics.constants import GRAVITY, STEFAN_BOLTZMANN, ZERO_CELSIUS
from seasmoke.numerics.sheets import ALBEDO, DENSITY, HEAT, OPEN, WATER, Sheets
from seasmoke.snow.forcing import Forcing
from seasmoke.snow.laws import fresh_density

MELTED, SUBLIMED, SOAKED, WARMTH = range(4)
"""What a step did at a node: three masses [kg/m²], and the heat that came from below [W/m²]."""

FRESH_ALBEDO, _OLD_ALBEDO, _GROUND_ALBEDO = 0.8, 0.5, 0.2
_FUSION, _SUBLIMATION = 334e3, 2.835e6  # J/kg
ICE, _LIQUID, _AIR = 2100.0, 4180.0, 1005.0  # J/kg/K
_HOUR = 3600.0
_PATCHY = 0.025 / 100  # m for each kg/m³: the depth below which the ground shows through (Niu and Yang)
_HELD = 0.03  # the share of its pores that snow keeps full of water; degree-days count only water that has left
_DAILY_DEPTH = 0.1  # m to which the day's cycle of temperature reaches
_DEGREE_DAY = 3.5 * _FUSION / (24 * _HOUR)  # W/m²/K
_WIND_HEIGHT, _AIR_HEIGHT, _ROUGHNESS = 10.0, 2.0, 0.01  # m
_DRAG = (0.4 / math.log(_WIND_HEIGHT / _ROUGHNESS)) ** 2
_EXCHANGE = 0.4 * math.sqrt(_DRAG) / math.log(10 * _AIR_HEIGHT / _ROUGHNESS)
_FALL, _AIR_STATE, _RADIATION, _SUN, _STEP = range(5)


def weather_table(step: Forcing) -> NDArray[np.float32]:
    humidity = 0.622 * step.vapour / step.pressure
    rows = [
        [step.snowfall, step.rain, step.density or fresh_density(step.temperature)],
        [step.temperature, humidity, max(step.stirring, 0.1)],
        [step.beam, step.diffuse, step.longwave],
        step.sun,
        [step.seconds, step.air_density, step.pressure],
    ]
    return np.array(rows, np.float32)


def ground_albedo(pack: NDArray[np.float64]) -> float:
    """Of ground with this pack on it."""
    covered = math.tanh(pack[WATER] / (_PATCHY * pack[DENSITY] ** 2))
    return float(_GROUND_ALBEDO + covered * (pack[ALBEDO] - _GROUND_ALBEDO))


@qd.func
def with_snow(pack: Vec4, water: float, density: float, heat: float) -> Vec4:
    """A pack with more snow, which has this `heat` for each kg. Less snow takes its share of the pack's."""
    total = qd.max(pack[WATER] + water, 0.0)
    if water > 1e-20:
        pack[DENSITY] = total / (pack[WATER] / pack[DENSITY] + water / density)
        pack[HEAT] += water * heat
    else:
        pack[HEAT] *= qd.min(total / qd.max(pack[WATER], 1e-20), 1.0)
    pack[WATER] = total
    return pack


@qd.func
def _exchange(weather: Static, absorbed: float, longwave: float, surface: float) -> Vec3:
    """The heat [W/m²] that a surface at this temperature gains, how fast that falls as it warms, and its vapour."""
    air, humidity, wind = row(weather, _AIR_STATE)
    _, air_density, pressure = row(weather, _STEP)
    richardson = GRAVITY * (air - surface) * _WIND_HEIGHT**2 / (_AIR_HEIGHT * (air + ZERO_CELSIUS) * wind**2)
    stability = 1 - 15 * richardson / (1 + 75 * _DRAG * qd.sqrt(abs(richardson) * _WIND_HEIGHT / _ROUGHNESS))
    if richardson > 0:
        stability = 1 / (1 + 15 * qd.min(richardson, 0.2) * qd.sqrt(1 + 5 * qd.min(richardson, 0.2)))
    mixing, kelvin = air_density * _EXCHANGE * stability * wind, surface + ZERO_CELSIUS
    saturated = 0.622 * 611.2 / pressure * qd.exp(22.46 * surface / (272.62 + surface))
    vapour, emitted = mixing * (saturated - humidity), STEFAN_BOLTZMANN * kelvin**4
    gain = absorbed + longwave - emitted + _AIR * mixing * (air - surface) - _SUBLIMATION * vapour
    return Vec3(
        gain, 4 * emitted / kelvin + mixing * (_AIR + _SUBLIMATION**2 * saturated / (461.5 * kelvin**2)), vapour
    )


@kernel
def weather_packs(
    weather: Array, beneath: Array, landing: Floats, glare: Floats, sheets: Sheets, packs: Array, changes: Array
) -> None:
    """`beneath` has a temperature and a conductance [W/m²/K] for the ground, and for each body. Snow takes in all
    of the `glare` of fires [W/m²]."""
    for node in range(packs.shape[0]):
        snowfall, rain, fresh = row(weather, _FALL)
        pack, change, landed = packs[node], Vec4(0.0), snowfall * landing[node]
        air, dt = weather[_AIR_STATE, 0], weather[_STEP, 0]
        if pack[WATER] + landed > 1e-12:
            pack = with_snow(pack, landed, fresh, ICE * qd.min(air, 0.0))
            site, depth = sheets.sites[node], pack[WATER] / pack[DENSITY]
            exposed = node == OPEN or node == sheets.first[sheets.columns[node]]
            beam, diffuse, longwave = row(weather, _RADIATION)
            sunshine = diffuse + beam * qd.max(Vec3(-site.yz, 1).dot(row(weather, _SUN)), 0.0)
            albedo = qd.math.mix(_GROUND_ALBEDO, pack[ALBEDO], qd.tanh(depth / (_PATCHY * pack[DENSITY])))
            if not exposed and longwave > 0:
                sunshine, rain, longwave = 0.0, 0.0, STEFAN_BOLTZMANN * (air + ZERO_CELSIUS) ** 4

            # Each side is a temperature behind a conductance. The layer's own is found implicitly.
            conductivity, capacity = 2.224 * (pack[DENSITY] / 917) ** 1.885, ICE * pack[WATER]
            upper, lower = (
                conductivity / qd.math.clamp(depth / 2, 1e-4, _DAILY_DEPTH),
                conductivity / qd.max(depth / 2, 1e-4),
            )
            below, contact = beneath[int(site.w), 0], beneath[int(site.w), 1]
            surface, layer, exchange = qd.min(air, 0.0), 0.0, Vec3(0.0)
            for _ in range(2):
                exchange = Vec3(_DEGREE_DAY * (air - surface), _DEGREE_DAY, 0)
                if longwave > 0:
                    exchange = _exchange(weather, (1 - albedo) * sunshine, longwave, surface)
                above, ties = (
                    surface + exchange.x / exchange.y,
                    Vec3(exchange.y * upper / (exchange.y + upper), contact * lower / (contact + lower), 0),
                )
                layer = qd.min(
                    (pack[HEAT] + dt * (ties.x * above + ties.y * below)) / (capacity + dt * ties.sum()), 0.0
                )
                surface = qd.min((exchange.y * above + upper * layer) / (exchange.y + upper), 0.0)
                exchange.x = exchange.y * (above - surface)
            base = qd.min((contact * below + lower * layer) / (contact + lower), 0.0)
            change[WARMTH] = contact * (below - base)
            thawing = qd.select(base < 0, 0.0, qd.max(change[WARMTH] + lower * layer, 0.0))  # the base drains at once

            before = pack[WATER]
            change[SUBLIMED] = qd.math.clamp(exchange.z * dt, 0, before)
            change[SOAKED] = rain
            water = before + rain - change[SUBLIMED] - thawing * dt / _FUSION
            heat = (
                pack[HEAT]
                + dt * (exchange.x + change[WARMTH] - thawing + glare[qd.min(node, glare.shape[0] - 1)])
                + rain * (_FUSION + _LIQUID * qd.max(air, 0.0))
            )
            liquid = qd.max(heat, 0.0) / _FUSION
            ice, was = water - liquid, before - qd.max(pack[HEAT], 0.0) / _FUSION
            if ice > 0:
                depth *= qd.min(ice / qd.max(was, 1e-30), 1.0)
                liquid = qd.min(liquid, qd.select(longwave > 0, _HELD, 0.0) * 1000 * qd.max(depth - ice / 917, 0.0))
                density, melting = qd.min((ice + liquid) / depth, 917.0), surface >= 0 or heat > 0
                density += qd.max(qd.select(heat > 0, 500, 300) - density, 0.0) * dt / (200 * _HOUR)
                ageing, renewal = dt / (qd.select(melting, 100, 1000) * _HOUR), landed / 10
                albedo = (pack[ALBEDO] + ageing * _OLD_ALBEDO + renewal * FRESH_ALBEDO) / (1 + ageing + renewal)
                pack = Vec4(ice + liquid, density, qd.max(qd.min(heat, liquid * _FUSION), -100 * ICE * ice), albedo)
            else:
                pack = Vec4(0, fresh, 0, FRESH_ALBEDO)
            change[MELTED] = before + rain - change[SUBLIMED] - pack[WATER]
            change[MELTED] = qd.select(heat > 0 or thawing > 0 or ice <= 0, change[MELTED], 0.0)
            packs[node] = pack
        elif pack[WATER] > 0:
            packs[node] = Vec4(0, fresh, 0, FRESH_ALBEDO)
        changes[node] = change
