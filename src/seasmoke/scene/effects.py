"""Effects: smoke and fire."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, Strict, model_validator

from seasmoke.errors import SceneError
from seasmoke.scene.table import Table, key
from seasmoke.scene.values import Amount, Color, Fraction, Keyed, Length, Number, Point, Positive, Speed, Triple

Gain = Annotated[float, Strict(), Field(ge=0, le=100)]
_CONFINEMENT = "Artistic: scales the force that restores the swirl that a grid loses. Fire is calibrated at 1."


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class Domain(Table):
    """The box in which a gas is simulated. What is left out is inferred from the source, its power and the wind."""

    size: Triple[Length] | None = key(None, "m", "Sides along x, y and z.")
    cell: Length | None = key(None, "m", "Side of a smoke cell; a velocity cell is twice as wide.")
    offset: Point | None = key(None, "m", "Of its centre from the source.")
    follow: Literal["scroll", "carry", "fixed"] = key(
        "scroll", "", "`scroll` follows the source and leaves the smoke behind, `carry` takes the smoke along."
    )


class Emitter(Table):
    """The keys that smoke, fire and particle smoke share."""

    source: Annotated[tuple[str, ...], BeforeValidator(_listed)] = key(
        (), "", "One object, or several that share the output; a patch of ground at the origin if absent."
    )
    start: Number | None = key(None, "s", "When it begins; with the warm-up if absent.")
    stop: Number | None = key(None, "s", "When it ends; never if absent.")
    power: Keyed[Amount] | None = key(None, "W", "Heat given off; suited to the source's size if absent.")
    exit_speed: Keyed[Speed] = key(0.0, "m/s", "Speed of a jet along the source's own +z.")
    color: Keyed[Color] = key((0.85, 0.85, 0.85), "sRGB", "Colour of thick smoke.")
    extinction: Keyed[Amount] = key(8700.0, "m²/kg", "Light blocked for each kilogram.")
    decay: Keyed[Amount] = key(0.0, "1/s", "Rate at which the smoke vanishes.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.start is not None and self.stop is not None and self.stop < self.start:
            raise SceneError(f"is before the start at {self.start:g} s. Make it later.", "stop")
        return self


class Gas(Emitter):
    """The keys that smoke and fire share."""

    structural: ClassVar[tuple[str, ...]] = ("type", "domain")
    """The keys that an effect cannot change without starting afresh."""

    diffusivity: Keyed[Amount] = key(0.0, "m²/s", "Mixing on top of what the flow does.")
    vorticity_confinement: Keyed[Gain] = key(1.0, "", _CONFINEMENT)
    drag: Keyed[Amount] = key(0.0, "1/s", "Artistic: pulls the air against the source's velocity, for `carry`.")
    buoyancy_tilt: Keyed[Gain] = key(0.0, "", "Artistic: at 0 heat rises straight up, at 1 along the source's own +z.")
    domain: Domain = key(Domain(), "", "The box in which it is simulated.")


class Smoke(Gas):
    """Smoke on a grid."""

    type: Literal["smoke"] = "smoke"
    vorticity_confinement: Keyed[Gain] = key(5.0, "", _CONFINEMENT)
    rate: Keyed[Amount] | None = key(None, "kg/s", "Smoke given off; enough for a dense plume if absent.")


class Fire(Gas):
    """Flame and its soot."""

    type: Literal["fire"] = "fire"
    color: Keyed[Color] = key((0.33, 0.315, 0.3), "sRGB", "Colour of thick smoke.")
    soot_yield: Keyed[Fraction] = key(0.015, "kg/kg", "Smoke made for each kilogram of fuel.")
    heat_of_combustion: Positive = key(20e6, "J/kg", "Heat from a kilogram of fuel.")
    energy: Amount = key(0.0, "J", "Fuel released at once at `start`, or at time 0: an explosion.")
    sparks: Annotated[float, Strict(), Field(ge=0, le=1e5)] = key(0.0, "1/s", "Artistic: embers that ride its air.")
