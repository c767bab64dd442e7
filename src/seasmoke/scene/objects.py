"""Objects: sources, obstacles and props."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from seasmoke.errors import SceneError
from seasmoke.scene.table import Table, key
from seasmoke.scene.values import (
    Amount,
    Celsius,
    Color,
    Extent,
    File,
    Flag,
    Fraction,
    Keyed,
    Length,
    Number,
    Point,
    Positive,
    Triple,
)


def _about_z(value: Any) -> Any:
    return [0, 0, value] if isinstance(value, int | float) else value


def _on_every_axis(value: Any) -> Any:
    return [value] * 3 if isinstance(value, int | float) else value


class Push(Table):
    """A blow that sends an object into free flight, until it comes to rest on the ground."""

    impulse: Point = key(..., "N·s", "Momentum given, along the world's axes.")
    time: Number = key(0.0, "s", "When it is given.")


class Object(Table):
    """The keys that all objects have."""

    position: Keyed[Point] = key((0.0, 0.0, 0.0), "m", "A shape's centre or a mesh's origin, in the parent's frame.")
    rotation: Keyed[Point] = key((0.0, 0.0, 0.0), "degrees", "About x, then y, then z.")
    parent: str | None = key(None, "", "The object that carries this one.")
    spin: Annotated[Point, BeforeValidator(_about_z)] = key(
        (0.0, 0.0, 0.0), "degrees/s", "Steady turning about its own x, y and z; one number turns it about z."
    )
    mass: Positive | None = key(None, "kg", "If absent, 1 for a push, and half of what would sink it if it floats.")
    push: Push | None = key(None, "", "An impulse and its time.")
    floats: Flag = key(False, "", "Whether the sea sets its z, pitch and roll. Its x, y and yaw stay yours.")
    solid: Flag = key(True, "", "Whether the air must go around it.")
    visible: Flag = key(True, "", "Whether it is drawn and casts shadows.")
    holdout: Flag = key(
        False, "", "Whether it stands for something in your own image: it hides effects, and shows that."
    )
    color: Keyed[Color] = key((0.55, 0.55, 0.55), "sRGB", "Colour of its surface.")
    glow: Keyed[Amount] = key(0.0, "cd/m²", "Its own light, times its colour. It shines on what is near, as a lamp.")
    light_transmittance: Fraction = key(0.0, "", "The share of light that its surface lets through.")
    inside_temperature: Keyed[Celsius] | None = key(None, "°C", "Melts the snow on it; the air's if absent.")
    conductance: Amount = key(8.0, "W/m²/K", "From the inside to the snow on it; 8 is bare film or glass.")

    @model_validator(mode="after")
    def _check_afloat(self) -> Self:
        for other in ("parent", "push"):
            if self.floats and getattr(self, other) is not None:
                raise SceneError(f'contradicts "{other}". Give one of the two.', "floats")
        return self


class Sphere(Object):
    """A ball."""

    type: Literal["sphere"] = "sphere"
    radius: Length = key(0.5, "m", "Radius.")


class Box(Object):
    """A box, or a thin wall."""

    type: Literal["box"] = "box"
    size: Triple[Extent] = key((1.0, 1.0, 1.0), "m", "Sides along x, y and z; one may be 0.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sorted(self.size)[1] == 0:
            raise SceneError("has no area. At most one side may be 0 m.", "size")
        return self


class Cylinder(Object):
    """A cylinder, or a disc."""

    type: Literal["cylinder"] = "cylinder"
    radius: Length = key(0.5, "m", "Radius.")
    height: Extent = key(1.0, "m", "Length along z.")


class Patch(Cylinder):
    """The source of an effect that names none. Its z counts from the ground or terrain."""


class Mesh(Object):
    """Your own triangles, open or closed."""

    type: Literal["mesh"] = "mesh"
    file: File = key(..., "", "An OBJ, STL, PLY, glTF or GLB file.")
    scale: Annotated[Triple[Positive], BeforeValidator(_on_every_axis)] = key(
        (1.0, 1.0, 1.0), "m per unit", "One number, or one for each of x, y and z once the mesh is upright."
    )
    up: Literal["x", "y", "z"] | None = key(None, "", "The file's upward axis: y for glTF, otherwise z.")


class Terrain(Object):
    """A landscape from a map of heights, centred on its position."""

    type: Literal["terrain"] = "terrain"
    file: File | None = key(None, "", "A grey image or a `.npy` array, north at the top; gentle hills if absent.")
    size: Annotated[tuple[Length, ...], Field(min_length=2, max_length=3)] = key(
        (100.0, 100.0, 10.0),
        "m",
        "East–west, north–south, and the height of white or of an array's range. With two, the values are metres.",
    )
    holdout: Flag = key(True, "", "Whether it stands for the land in your own image.")
    color: Keyed[Color] = key((0.4, 0.42, 0.28), "sRGB", "Colour of its surface.")


class Greenhouse(Object):
    """A Chinese solar greenhouse, whose film faces −y. Its position is the middle of its floor."""

    type: Literal["greenhouse"] = "greenhouse"
    span: Length = key(7.0, "m", "Width along y, with the north wall.")
    length: Length = key(20.0, "m", "Length along x, with the end walls.")
    ridge_height: Length = key(3.2, "m", "Height of the ridge.")
    wall_height: Length | None = key(None, "m", "Height of the north wall; five eighths of the ridge's if absent.")
    color: Keyed[Color] = key((0.56, 0.36, 0.28), "sRGB", "Colour of its walls.")
    light_transmittance: Fraction = key(0.8, "", "The share of light that its film lets through.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.wall_height is not None and self.wall_height > self.ridge_height:
            raise SceneError(f"is above the ridge, at {self.ridge_height:g} m. Lower it, or raise that.", "wall_height")
        return self


AnyObject = Annotated[Sphere | Box | Cylinder | Mesh | Terrain | Greenhouse, Field(discriminator="type")]
