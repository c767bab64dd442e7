"""Seeded scenes of every kind, and ways to spoil them."""

import copy
import datetime
import math
import random

NAMES = ["a", "Ünï 烟", "with space", 'q"uote', "=1+1", "CON", "a/b", "$x$"]
WRONG = [
    *(None, True, "", "text", "\0", "\ud800", "1e3", "#12", "builtin:", "x" * 5000, b"bytes", object(), 1j, {1, 2}),
    *(0, -1, 1e-300, 1e-9, 1e9, 1e13, 1e300, 10**400, 2**63, math.nan, math.inf, -math.inf),
    *([], [0], [0, 0], [0, 0, 0], [[]], [1e9] * 3, [1e-9] * 3, [math.nan] * 3, ["a"] * 3, [None], [{}]),
    *({}, {"type": "box"}, {"type": []}, {1: 2}, {"times": [], "values": []}, {"times": [0], "values": [{}]}),
    {"times": [0, 1e-300], "values": [0, 1]},
    {"times": [-1e9, 1e9], "values": [[-1e9] * 3, [1e9] * 3]},
    *(datetime.date(1, 1, 1), datetime.datetime.max, datetime.time(1), "0001-01-01T00:00:00+14:00"),
]


class Dice(random.Random):
    def some(self, chance=0.35, **keys):
        return {name: value for name, value in keys.items() if self.random() < chance}

    def log(self, low, high):
        return low * (high / low) ** self.random()

    def three(self, reach):
        return [self.uniform(-reach, reach) for _ in range(3)]

    def keyed(self, draw):
        if self.random() < 0.75:
            return draw()
        easing = self.choice(["linear", "smooth"])
        return {"times": [-0.2, 0.3, 2], "values": [draw() for _ in range(3)], "interpolation": easing}

    def between(self, low, high):
        """The ends are likelier than any other value."""
        return self.keyed(lambda: self.choice([low, high, *(self.uniform(low, high) for _ in range(4))]))

    def color(self):
        return self.keyed(lambda: self.choice(["#000000", "#ffffff", [self.random() for _ in range(3)]]))


def _shape(dice, size):
    side = lambda: size * dice.log(0.3, 1.5)  # noqa: E731
    return dice.choice(
        [
            {"type": "sphere", "radius": side()},
            {"type": "box", "size": dice.sample([side(), side(), dice.choice([0, side(), side()])], 3)},
            {"type": "cylinder", "radius": side(), "height": dice.choice([0, side(), side()])},
            {"type": "mesh", "file": dice.choice(["builtin:stone.obj", "builtin:gable.obj"]), "scale": side() / 2},
            {"type": "greenhouse", "span": 2 * side(), "length": 2 * side(), "ridge_height": side()},
        ]
    )


def _object(dice, size, centre, parents):
    place = lambda: [a + b for a, b in zip(centre, dice.three(size))]  # noqa: E731
    keys = dice.some(
        rotation=dice.keyed(lambda: dice.three(90)),
        solid=False,
        visible=False,
        color=dice.color(),
        light_transmittance=dice.random(),
        inside_temperature=dice.between(-20, 40),
    )
    keys |= dice.some(0.15, spin=dice.three(90), glow=dice.between(0, 1e4), holdout=True)
    keys |= dice.some(0.15, push={"impulse": dice.three(3 * size**0.5), "time": 0.1})
    if parents and dice.random() < 0.25:
        return _shape(dice, size) | keys | {"parent": dice.choice(parents), "position": dice.three(3 * size)}
    return _shape(dice, size) | keys | {"position": dice.keyed(place)}


def _emitter(dice, kind, size, sources):
    speed = size**0.5
    keys = dice.some(
        start=dice.uniform(-0.2, 0.2),
        stop=dice.uniform(0.2, 0.5),
        power=dice.between(0, 5e5 * size**2.5),
        exit_speed=dice.between(0, 5 * speed),
        color=dice.color(),
        extinction=dice.between(0, 1e4),
        decay=dice.between(0, 5),
        diffusivity=dice.between(0, 0.01 * size * speed),
    )
    keys |= {"type": kind} | ({"source": dice.sample(sources, dice.randint(1, len(sources)))} if sources else {})
    if kind != "fire":
        keys |= dice.some(rate=dice.between(0, 0.01 * size**2))
    if kind == "particle_smoke":
        return keys | dice.some(
            particles_per_second=dice.log(1, 3000),
            burst=dice.choice([1, 2, 500]),
            lifetime=dice.choice([0.05, 3, [0.1, 100]]),
            drag=dice.choice([0, 1, 1e3]),
            collisions=True,
            coalesce=True,
            collision_radius=size * dice.log(0.01, 1),
            restitution=dice.random(),
            diffusion_force=dice.log(1e-4, 1),
            receptors=[dice.three(size), [1e5, 0, 1]],
        )
    keys |= dice.some(
        vorticity_confinement=dice.between(0, 20), drag=dice.between(0, 5), buoyancy_tilt=dice.between(0, 1)
    )
    keys["domain"] = dice.some(0.6, follow=dice.choice(["scroll", "carry", "fixed"]))
    if kind == "fire":
        keys |= dice.some(soot_yield=dice.between(0, 0.2), energy=dice.log(1e3, 1e7) * size**3, sparks=100)
    return keys


def _ocean(dice):
    waves = dice.choice(
        [
            {},
            {"beaufort": dice.between(0, 12)},
            {"fetch": dice.log(1, 1e7)},
            dice.some(0.7, hs=dice.between(0, 12), tp=dice.between(0.5, 25)),
        ]
    )
    spectra = ["pierson_moskowitz", "jonswap", "kruseman", "tma", "donelan", "phillips", "ochi_hubble"]
    return (
        {"type": "ocean", "resolution": 64}
        | waves
        | dice.some(
            spectrum=dice.choice(spectra),
            spreading=dice.choice(["hasselmann", "hasselmann_simple", "mitsuyasu", "donelan_banner", "cos2s"]),
            direction=dice.between(-400, 400),
            depth=dice.log(0.05, 1e3),
            swell=[{"hs": dice.between(0, 3), "tp": dice.between(3, 20), "spread": dice.uniform(0, 200)}],
            choppiness=dice.between(0, 5),
            cascades=dice.randint(1, 4),
            response=dice.log(0.1, 100),
            loop=dice.log(0.1, 100),
        )
    )


def _snow(dice, size):
    return {"type": "snow", "flakes": dice.choice([0, 1, 500])} | dice.some(
        0.5,
        precipitation=dice.between(0, 30),
        area=[size * dice.log(1, 30), size * dice.log(1, 30)],
        time_scale=dice.choice([0, 1, 3600, 5e4]),
        initial_depth=dice.log(1e-3, 1),
    )


def _camera(dice, size, centre, names):
    place = lambda reach: [a + b for a, b in zip(centre, dice.three(reach))]  # noqa: E731
    aims = [{}, {"look_at": place(size)}, {"heading": dice.between(0, 360), "pitch": dice.between(-90, 90)}]
    lenses = [{}, {"fov": dice.between(1, 170)}, {"orthographic": 8 * size}, {"intrinsics": [30, 40, 5, 20]}]
    keys = dice.choice(aims + [{"look_at": name} for name in names]) | dice.choice(lenses)
    keys |= dice.some(0.6, position=dice.keyed(lambda: place(8 * size)))
    return keys | dice.some(0.2, orbit=30, roll=dice.between(-180, 180), shutter=0.02, f_stop=1.4, exposure=-3)


def random_scene(seed):
    """Its things are from 5 cm to 50 m wide, and it may be far from the origin."""
    dice = Dice(seed)
    size, away = dice.log(0.05, 50), dice.choice([0, 0, 1e5])
    centre, names = [away, -away, 2 * size], dice.sample(NAMES, len(NAMES))
    objects = {}
    for _ in range(dice.choice([1, 1, 2, 3] if away else [0, 1, 2, 3])):
        objects[names.pop()] = _object(dice, size, centre, list(objects))
    kinds = dice.sample(["smoke", "fire", "particle_smoke", "ocean", "snow"], dice.choice([1, 1, 2, 3]))
    effects = {}
    for kind in kinds:
        others = {"ocean": _ocean(dice), "snow": _snow(dice, size)}
        effects[names.pop()] = others.get(kind) or _emitter(dice, kind, size, list(objects)[:2])
    for item in objects.values():
        if "ocean" in kinds and not {"parent", "push"} & item.keys():
            item |= dice.some(0.5, floats=True)
    if not away and dice.random() < 0.15:
        objects["land"] = {"type": "terrain", "size": [40 * size, 30 * size, size]}
    wind = dice.some(
        0.5,
        speed=dice.between(0, 6 * size**0.5),
        direction=dice.between(-400, 400),
        gustiness=dice.between(0, 3),
        profile="uniform",
        stability=dice.choice("ABCDEF"),
        mixing_height=dice.log(2, 3000),
    )
    keys = dice.some(
        warmup=0.2,
        ground=dice.random() < 0.5,
        air={"temperature": dice.between(-60, 60), "visibility": dice.log(1, 1e6)},
        sun={"elevation": dice.between(-90, 90), "azimuth": dice.between(0, 360)},
        sky={"cloud_cover": dice.between(0, 1)},
    )
    camera = _camera(dice, size, centre, list(objects))
    return keys | {"seed": seed, "duration": 1, "wind": wind, "camera": camera, "objects": objects, "effects": effects}


def spoiled(scene, seed):
    """With one value, anywhere in it, replaced by a wrong or an extreme one. Also returns where, and that value."""
    dice, scene = random.Random(seed), copy.deepcopy(scene)
    table, key, path = dice.choice(list(_places(scene, "")))
    table[key] = dice.choice(WRONG)
    return scene, f"{path} = {table[key]!r:.60}"


def _places(table, path):
    for key, value in table.items() if isinstance(table, dict) else enumerate(table):
        yield table, key, f"{path}.{key}"
        if isinstance(value, dict | list):
            yield from _places(value, f"{path}.{key}")
