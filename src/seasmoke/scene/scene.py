"""The whole scene, and the rules that span its tables."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, Strict, model_validator

from seasmoke.errors import SceneError
from seasmoke.scene.effects import Emitter, Fire, Gas, Smoke
from seasmoke.scene.environment import Air, Camera, Site, Sky, Sun, Wind
from seasmoke.scene.objects import AnyObject, Terrain
from seasmoke.scene.ocean import Ocean, beaufort_speed
from seasmoke.scene.particles import ParticleSmoke
from seasmoke.scene.snow import Snow, Weather
from seasmoke.scene.table import Table, chosen, key, suggest
from seasmoke.scene.values import Amount, Color, Flag, Keyframes, Positive

MAX_EFFECTS, MAX_OBJECTS, MAX_PARENTS = 16, 10_000, 100
_BREEZE = 7.0  # m/s
_SEA_ROUGHNESS = 2e-4  # m

AnyEffect = Annotated[Smoke | Fire | ParticleSmoke | Ocean | Snow, Field(discriminator="type")]


def _undotted(name: str) -> str:
    if not name or "." in name:
        raise SceneError("a name cannot be empty or hold a dot, which separates keys. Rename it.")
    return name


Name = Annotated[str, AfterValidator(_undotted)]


class Scene(Table):
    """What was asked: one world, its objects and its effects."""

    seed: Annotated[int, Strict(), Field(ge=0)] = key(0, "", "Chooses the gusts and eddies.")
    duration: Positive = key(5.0, "s", "Length of a video.")
    warmup: Amount = key(0.0, "s", "Time simulated before time 0.")
    ground: Flag | None = key(None, "", "A solid plain at z = 0; on unless there is terrain or an ocean.")
    ground_color: Color = key((0.42, 0.38, 0.32), "sRGB", "Colour of the plain.")
    scenery: Flag = key(True, "", "Whether far woods and hills are painted behind the plain. Their depth is the sky's.")
    wind: Wind = Wind()
    air: Air = Air()
    sun: Sun = Sun()
    sky: Sky = Sky()
    site: Site = Site()
    weather: Weather = Weather()
    camera: Camera = Camera()
    objects: dict[Name, AnyObject] = Field(default_factory=dict)
    effects: dict[Name, AnyEffect] = Field(default_factory=dict)

    @property
    def has_ground(self) -> bool:
        if self.ground is None:
            return self.ocean is None and not any(isinstance(item, Terrain) for item in self.objects.values())
        return self.ground

    @property
    def gases(self) -> dict[str, Smoke | Fire]:
        return {name: effect for name, effect in self.effects.items() if isinstance(effect, Gas)}

    @property
    def emitters(self) -> dict[str, Smoke | Fire | ParticleSmoke]:
        return {name: effect for name, effect in self.effects.items() if isinstance(effect, Emitter)}

    @property
    def ocean(self) -> str | None:
        """The name of the ocean, if there is one."""
        return next((name for name, effect in self.effects.items() if isinstance(effect, Ocean)), None)

    @property
    def snow(self) -> str | None:
        """The name of the snow, if there is one."""
        return next((name for name, effect in self.effects.items() if isinstance(effect, Snow)), None)

    @property
    def blowing(self) -> Wind:
        """The wind, with the defaults that an ocean gives it."""
        sea = self.effects.get(self.ocean or "")
        if not isinstance(sea, Ocean):
            return self.wind
        defaults: dict[str, Any] = {"speed": _BREEZE, "roughness": _SEA_ROUGHNESS}
        if isinstance(sea.beaufort, Keyframes):
            defaults["speed"] = sea.beaufort.given() | {"values": list(map(beaufort_speed, sea.beaufort.values))}
        elif sea.beaufort is not None:
            defaults["speed"] = beaufort_speed(sea.beaufort)
        if sea.direction is not None:
            defaults["direction"] = sea.direction
        return Wind(**defaults | self.wind.given())

    def changed(self, changes: Mapping[str, Any]) -> "Scene":
        """A copy with new values at dotted keys, such as {"wind.speed": 15}. None restores a default."""
        if not isinstance(changes, Mapping) or not all(isinstance(path, str) for path in changes):
            raise SceneError(
                f'must be a dict by dotted keys, such as {{"wind.speed": 3}}, not {changes!r:.60}.', "changes"
            )
        keys = self.given()
        for path, value in changes.items():
            *parents, name = path.split(".")
            table = keys
            for depth, parent in enumerate(parents):
                if depth == 1 and parents[0] in ("objects", "effects") and parent not in table and name != "type":
                    raise SceneError(f"there is no such name. {suggest(parent, table)}", ".".join(parents[:2]))
                table = table.setdefault(parent, {})
                if not isinstance(table, dict):
                    raise SceneError("is not a table. Set it as a whole.", ".".join(parents[: depth + 1]))
            if value is None:
                table.pop(name, None)
            else:
                table[name] = value.given() if isinstance(value, Table | Keyframes) else value
        return Scene(**keys)

    def lineage(self, name: str) -> list[str]:
        """An object, its parent, and so on."""
        parent = self.objects[name].parent
        return [name] if parent is None else [name, *self.lineage(parent)]

    def checked_camera(self, camera: Camera | Mapping[str, Any]) -> Camera:
        """A camera for this scene."""
        if not isinstance(camera, Camera | Mapping):
            raise SceneError(f"must be a Camera or a table, not {camera!r:.60}.", "camera")
        try:
            camera = camera if isinstance(camera, Camera) else Camera.of(camera)
        except SceneError as error:
            raise error.under("camera") from None
        for name, named in (("look_at", camera.look_at), ("parent", camera.parent)):
            if isinstance(named, str):
                chosen(named, self.objects, "object", f"camera.{name}")
        return camera

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if len(self.effects) > MAX_EFFECTS:
            raise SceneError(f"the limit is {MAX_EFFECTS}. One effect can have many sources.", "effects")
        if len(self.objects) > MAX_OBJECTS:
            raise SceneError(f"the limit is {MAX_OBJECTS:,}. Join those that stand still into a mesh.", "objects")
        self.checked_camera(self.camera)
        for name in filter(self.objects.__contains__, self.effects):
            raise SceneError("an object has this name too. Rename one of them.", f"effects.{name}")
        for name, effect in self.emitters.items():
            for source in effect.source:
                chosen(source, self.objects, "object", f"effects.{name}.source")
        for name in self.objects:
            chain = [name]
            while (parent := self.objects[chain[-1]].parent) is not None:
                path = f"objects.{chain[-1]}.parent"
                chosen(parent, self.objects, "object", path)
                if parent in chain:
                    raise SceneError(f"makes a cycle, {' → '.join([*chain, parent])}. Remove one parent.", path)
                if len(chain) > MAX_PARENTS:
                    raise SceneError(f"is past the limit of {MAX_PARENTS} parents in a row.", path)
                chain.append(parent)
        return self

    @model_validator(mode="after")
    def _check_sea_and_snow(self) -> Self:
        for name, effect in self.effects.items():
            if isinstance(effect, Ocean) and name != self.ocean:
                raise SceneError(f'"{self.ocean}" is the ocean already. Add a swell to it.', f"effects.{name}")
            if isinstance(effect, Snow) and name != self.snow:
                raise SceneError(f'"{self.snow}" is the snow already. Keep one of the two.', f"effects.{name}")
        if self.weather.file is None and self.weather.given():
            raise SceneError("missing. Name the weather file.", "weather.file")
        for name, item in self.objects.items():
            if item.floats and self.ocean is None:
                raise SceneError('there is no sea. Add an effect with type = "ocean".', f"objects.{name}.floats")
        return self

    @model_validator(mode="after")
    def _check_site(self) -> Self:
        if self.sun.time is not None and self.weather.file is not None:
            raise SceneError("contradicts the weather file, whose clock places the sun. Use weather.start.", "sun.time")
        if self.sun.time is not None:
            for name in ["latitude", "longitude"] + ["timezone"] * (self.sun.time.tzinfo is None):
                if getattr(self.site, name) is None:
                    raise SceneError("missing, and sun.time needs it. Give it a value.", f"site.{name}")
        return self
