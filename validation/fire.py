"""Fires measured as in the experiments."""

import numpy as np

import seasmoke as ss

HEIGHTS = np.array([1.0, 1.4, 1.8, 2.2])  # m above McCaffrey's burner
FIRES = [(15, 0.15), (15, 0.3), (100, 0.4), (500, 1.0), (2000, 1.0), (2000, 2.0)]  # kW, and m across


def moments(burner, kilowatts, quality="draft", **domain):
    """A fire on a burner whose top is just above the ground, at 60 moments once it is steady."""
    fire = ss.Fire(source="burner", power=1e3 * kilowatts, domain=domain)
    sim = ss.Simulation(ss.Scene(objects={"burner": burner}, effects={"fire": fire}), quality=quality)
    span = 7 * (kilowatts / 1100) ** 0.2
    sim.advance(span / 2)
    for _ in range(60):
        sim.advance(span / 40)
        yield sim["fire"]


def heskestad(kilowatts, diameter):
    return 0.235 * kilowatts**0.4 - 1.02 * diameter


def against_heskestad(kilowatts, diameter, quality="draft", solid=False):
    """The height below which 97% of the heat is released over Heskestad's, and each moment's share of the power."""
    burner = ss.Cylinder(radius=diameter / 2, height=diameter / 10, position=(0, 0, diameter / 20), solid=solid)
    layers = []
    for fire in moments(burner, kilowatts, quality):
        flame = fire.flame
        layers.append(flame.values.sum(axis=(0, 1), dtype=float) * flame.cell**3 / (1e3 * kilowatts))
    below = np.cumsum(np.sum(layers, axis=0))
    height = np.interp(0.97, below / below[-1], flame.origin[2] + flame.cell * (np.arange(len(below)) + 0.5))
    return (height - diameter / 10) / heskestad(kilowatts, diameter), np.sum(layers, axis=1)


def against_mccaffrey(quality="draft", **domain):
    """The mean speed and temperature rise on the axis of a 45 kW fire, over McCaffrey's, at `HEIGHTS`."""
    burner = ss.Box(size=(0.3, 0.3, 0.03), position=(0, 0, 0.015), solid=False)
    points = np.outer(HEIGHTS + 0.03, [0, 0, 1])
    samples = [
        (fire.velocity.sample(points)[:, 2], fire.temperature.sample(points) - 15)
        for fire in moments(burner, 45, quality, **domain)
    ]
    scaled = HEIGHTS / 45**0.4
    return np.mean(samples, axis=0) / [1.12 * 45**0.2 * scaled ** (-1 / 3), 21.6 * scaled ** (-5 / 3)]


def tables(plots, data):
    flames, plume = plots.subplots(1, 2)
    heights = [["Power", "Burner", "Height, draft", "Height, standard", "Released power"]]
    for n, fire in enumerate(FIRES):
        (draft, _), (standard, power) = (against_heskestad(*fire, level) for level in ("draft", "standard"))
        heights.append(
            [f"{fire[0]} kW", f"{fire[1]} m", f"{draft:.2f}", f"{standard:.2f}", f"{min(power):.2f}–{max(power):.2f}"]
        )
        for ratio, style, label in ((draft, "C0x", "draft"), (standard, "C1o", "standard")):
            flames.plot(heskestad(*fire), ratio * heskestad(*fire), style, label=None if n else label)
    flames.axline((0, 0), slope=1, color="k", linewidth=0.8)
    flames.set(xlabel="Heskestad's flame height (m)", ylabel="simulated (m)")
    axis = [["Cell", "", *(f"{height} m" for height in HEIGHTS)]]
    for n, cell in enumerate((4, 3, 2)):
        for name, style, ratios in zip(("speed", "temperature rise"), ("-", "--"), against_mccaffrey(cell=cell / 100)):
            axis.append([f"{cell} cm", name, *map("{:.2f}".format, ratios)])
            plume.plot(HEIGHTS, ratios, f"C{n}{style}", label=f"{name}, {cell} cm")
    plume.axhline(1, color="k", linewidth=0.8)
    plume.set(xlabel="height above the burner (m)", ylabel="simulated over McCaffrey's", ylim=(0, 1.4))
    flames.legend()
    plume.legend(ncols=2, fontsize="small")
    return heights, axis
