"""Smoke as particles."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Strict, Tag, model_validator

from seasmoke.errors import SceneError
from seasmoke.scene.effects import Emitter
from seasmoke.scene.table import key
from seasmoke.scene.values import Amount, File, Flag, Fraction, Keyed, Length, Point, Positive, peak

MAX_RECEPTORS = 1_000_000


def _range(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) != 2:
        raise SceneError(f"must be a number, or the shortest and the longest, as in [6, 8], not {value!r:.60}.")
    return value if isinstance(value, list | tuple) else [value, value]


Receptors = Annotated[
    Annotated[Annotated[tuple[Point, ...], Field(max_length=MAX_RECEPTORS)], Tag("<list>")]
    | Annotated[File, Tag("<file>")],
    Discriminator(lambda value: "<list>" if isinstance(value, list | tuple) else "<file>"),
]


class ParticleSmoke(Emitter):
    """Smoke as particles that the wind and its turbulence carry."""

    structural: ClassVar[tuple[str, ...]] = ("type",)

    type: Literal["particle_smoke"] = "particle_smoke"
    rate: Keyed[Amount] | None = key(None, "kg/s", "Smoke given off; enough for a dense plume if absent.")
    particles_per_second: Amount | None = key(None, "1/s", "By quality if absent, but none with a burst.")
    burst: Annotated[int, Strict(), Field(ge=0, le=10**13)] = key(
        0,
        "",
        "Particles released at `start`. Each weighs what the others do, or all a second of `rate` if none follow.",
    )
    lifetime: Annotated[tuple[Positive, Positive], BeforeValidator(_range)] = key(
        (6.0, 8.0), "s", "A number, or a range. If absent it is longer, up to an hour, where far `receptors` need that."
    )
    drag: Amount = key(1.0, "1/s", "Rate at which a particle loses any motion through the air.")
    collisions: Flag = key(False, "", "Whether particles hit each other. They always hit objects.")
    collision_radius: Length = key(0.05, "m", "Two particles touch when their centres are twice this apart.")
    restitution: Fraction = key(0.5, "", "The share of the closing speed that is left after a hit.")
    coalesce: Flag = key(False, "", "Whether particles that hit become one. It turns `collisions` on.")
    diffusion_force: Amount = key(0.0, "m⁴/s", "Artistic: the paper's s, a push away from the source as it thins.")
    diffusivity: Keyed[Amount] | None = key(
        None, "m²/s", "Of a random walk. With a `diffusion_force` it is that force's k² instead, and 0.1 if absent."
    )
    receptors: Receptors = key((), "m", "Points, or a CSV file of x, y and z, at which the mean concentration is kept.")

    @model_validator(mode="after")
    def _check_particles(self) -> Self:
        if self.lifetime[0] > self.lifetime[1]:
            raise SceneError("must give the shortest first.", "lifetime")
        if self.coalesce and not self.collisions and "collisions" in self.model_fields_set:
            raise SceneError("contradicts collisions = false. Give one of the two.", "coalesce")
        if self.particles_per_second == 0 and not self.burst and peak(self.rate or 0) > 0:
            raise SceneError(
                "is 0, so nothing would carry the rate. Raise it, or give a burst.", "particles_per_second"
            )
        return self
