"""Snow, and the weather file that can drive it."""

from datetime import date, datetime, time
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, Strict

from seasmoke.scene.limits import FLAKES
from seasmoke.scene.table import Table, key
from seasmoke.scene.values import File, Keyed, Length, Moment, Number, Pair

USUAL_PRECIPITATION = 2.0  # mm/h
USUAL_DEPTH = 0.1  # m


def _at(hour: time) -> Any:
    """A date without a time is taken at this hour."""

    def complete(value: Any) -> Any:
        if isinstance(value, str) and len(value.strip()) == len("2000-01-01"):
            return f"{value.strip()}T{hour}"
        return datetime.combine(value, hour) if type(value) is date else value

    return BeforeValidator(complete)


class Weather(Table):
    """A record of the weather. Its temperature, wind and cloud take the place of the scene's."""

    file: File | None = key(None, "", "An EPW, TMY3, Open-Meteo or NOAA daily file, or a plain table.")
    units: Literal["metric", "us"] | None = key(None, "", "For columns that state none.")
    start: Annotated[Moment | None, _at(time.min)] = key(None, "", "The scene's time 0; the file's first if absent.")
    end: Annotated[Moment | None, _at(time.max)] = key(None, "", "A date alone is included; the file's last if absent.")


class Snow(Table):
    """Snowfall, and the cover that it leaves on the ground and on solid objects."""

    structural: ClassVar[tuple[str, ...]] = ("type", "area", "centre", "cell", "initial_depth")

    type: Literal["snow"] = "snow"
    precipitation: Keyed[Annotated[float, Strict(), Field(ge=0, le=1000)]] | None = key(
        None, "mm/h", "Water that falls as snow; the weather file's, or 2, if absent."
    )
    area: Pair[Length] | None = key(None, "m", "Sides of the ground that is simulated; around the objects if absent.")
    centre: Pair[Number] | None = key(None, "m", "Of the area; the origin if absent and the area is given.")
    cell: Length | None = key(None, "m", "Side of a cell of the cover; by quality if absent.")
    flakes: Annotated[int, Strict(), Field(ge=0, le=FLAKES.most)] | None = key(
        None, "", "Flakes that are followed and drawn; by quality if absent. The cover does not depend on them."
    )
    time_scale: Annotated[float, Strict(), Field(ge=0, le=1e8)] = key(
        1.0, "", "Seconds of snowfall and weather for each second of the scene. Flakes keep their real speed."
    )
    initial_depth: Annotated[float, Strict(), Field(ge=0, le=20)] = key(
        0.0, "m", "Snow of 100 kg/m³ that fell, in still air, before the start; 0.1 with no other key and no weather."
    )
