"""Wind, air, light and camera."""

import math
from typing import Annotated, Any, Literal, Self
from zoneinfo import available_timezones

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Discriminator, Field, Strict, Tag, model_validator

from seasmoke.errors import SceneError
from seasmoke.scene.table import Table, key
from seasmoke.scene.values import Celsius, Elevation, Fraction, Keyed, Length, Moment, Number, Point, Positive, Speed

_GOLDER = dict(
    zip("ABCDEF", [(-0.096, 0.029), (-0.037, 0.029), (-0.002, 0.018), (0, 0), (0.004, -0.018), (0.035, -0.036)])
)

Gustiness = Annotated[float, Strict(), Field(ge=0, le=5)]
Longitude = Annotated[float, Strict(), Field(ge=-180, le=180)]
FieldOfView = Annotated[float, Strict(), Field(ge=0.01, le=170)]


def _kind_of_target(value: Any) -> str:
    return "<name>" if isinstance(value, str) else "<point>"


Target = Annotated[
    Annotated[str, Tag("<name>")] | Annotated[Keyed[Point], Tag("<point>")], Discriminator(_kind_of_target)
]


class Wind(Table):
    """The one wind. Heights are above the ground or terrain."""

    exclusive = (("obukhov_length", "stability"),)

    speed: Keyed[Speed] = key(0.0, "m/s", "Mean speed at the reference height; over an ocean, 7 if absent.")
    reference_height: Length = key(10.0, "m", "Height at which `speed` holds.")
    direction: Keyed[Number] = key(270.0, "degrees", "Where it comes from; if absent, with an ocean's `direction`.")
    gustiness: Keyed[Gustiness] = key(1.0, "", "Gusts as a multiple of the natural ones; 0 is steady.")
    profile: Literal["log", "uniform"] = key("log", "", "How speed changes with height.")
    roughness: Length = key(0.03, "m", "Roughness length of the ground; over an ocean, 0.0002 if absent.")
    obukhov_length: Number | None = key(None, "m", "Positive in stable air, negative in unstable; neutral if absent.")
    stability: Literal["A", "B", "C", "D", "E", "F"] | None = key(
        None, "", "Pasquill's class, in place of that length."
    )
    mixing_height: Length = key(1000.0, "m", "Height above which the speed no longer grows, and particles do not mix.")

    @property
    def inverse_obukhov(self) -> float:
        """1 / L [1/m]; 0 in neutral air. A class gives it by Golder's relation, for roughness up to half a metre."""
        constant, slope = _GOLDER[self.stability or "D"]
        return (
            1 / self.obukhov_length if self.obukhov_length else constant + slope * math.log10(min(self.roughness, 0.5))
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.obukhov_length is not None and abs(self.obukhov_length) < 0.1:
            raise SceneError("must be at least 0.1 m from zero. Leave it out for neutral air.", "obukhov_length")
        if self.roughness >= min(self.reference_height, self.mixing_height):
            raise SceneError("must be less than reference_height and mixing_height (m).", "roughness")
        return self


class Air(Table):
    """The air around the effects."""

    temperature: Keyed[Celsius] = key(15.0, "°C", "Temperature of the surrounding air; with snow, −5 if absent.")
    visibility: Keyed[Length] = key(30e3, "m", "Range at which haze leaves 2% of the contrast, before snowfall.")


class Sun(Table):
    """The sun, placed by angles or by the clock. With a fire and none of these keys, it has just set."""

    exclusive = (("time", "elevation"), ("time", "azimuth"))

    elevation: Keyed[Elevation] = key(25.0, "degrees", "Angle above the horizon; night is below −6.")
    azimuth: Keyed[Number] = key(255.0, "degrees", "Compass direction of the sun.")
    time: Moment | None = key(None, "", "Date and time at the `site` when the scene starts.")


class Sky(Table):
    """The clouds."""

    cloud_cover: Keyed[Fraction] = key(0.2, "", "From 0, clear, to 1, overcast; while snow falls, 1 if absent.")


class Site(Table):
    """Where on Earth the scene is."""

    latitude: Elevation | None = key(None, "degrees", "North of the equator.")
    longitude: Longitude | None = key(None, "degrees", "East of Greenwich.")
    timezone: str | None = key(None, "", "IANA name, for times that state no offset.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.timezone is not None and self.timezone not in available_timezones():
            raise SceneError(f'unknown zone "{self.timezone}". Use a name such as "Europe/Oslo" or "UTC".', "timezone")
        return self


class Camera(Table):
    """The view. What is left out is chosen to frame the effects."""

    exclusive = (
        ("look_at", "heading"),
        ("look_at", "pitch"),
        ("fov", "intrinsics"),
        ("fov", "orthographic"),
        ("intrinsics", "orthographic"),
        ("parent", "orbit"),
    )

    position: Keyed[Point] | None = key(None, "m", "Where the camera is.")
    look_at: Target | None = key(None, "m", "A point, or an object's name.")
    heading: Keyed[Number] | None = key(None, "degrees", "Compass direction that it faces.")
    pitch: Keyed[Elevation] | None = key(None, "degrees", "Angle above the horizon.")
    parent: str | None = key(None, "", "An object that carries it. `position` and the angles are then in its frame.")
    orbit: Number = key(0.0, "degrees/s", "Steady turning, anticlockwise from above, about what it looks at.")
    roll: Keyed[Number] = key(0.0, "degrees", "Clockwise turn about the line of sight.")
    fov: Keyed[FieldOfView] = key(35.0, "degrees", "Vertical field of view.")
    intrinsics: tuple[Positive, Positive, Number, Number] | None = key(None, "pixels", "fx, fy, cx, cy, as in OpenCV.")
    orthographic: Keyed[Length] | None = key(None, "m", "Height of a parallel view.")
    exposure: Keyed[Annotated[float, Strict(), Field(ge=-20, le=20)]] = key(0.0, "stops", "Added to the automatic one.")
    adaptation: Fraction = key(
        0.7, "", "Artistic: how far flames are exposed apart from the daylight, as an eye does. A plain camera has 0."
    )
    shutter: Annotated[float, Strict(), Field(ge=0, le=1)] = key(0.0, "s", "Time over which motion blurs.")
    f_stop: Keyed[Annotated[float, Strict(), Field(ge=0.1, le=1e6)]] | None = key(
        None, "", "Of a lens for a sensor 24 mm high. If absent all is sharp, or at f/11 if `position` is absent too."
    )
    focus: Keyed[Length] | None = key(None, "m", "Depth that is sharp; that of what it looks at if absent.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.parent is not None and self.position is None:
            raise SceneError("missing, and parent needs it. Say where on that object the camera is.", "position")
        return self

    @classmethod
    def from_opencv(cls, matrix: ArrayLike, rotation: ArrayLike, translation: ArrayLike, **keys: Any) -> Self:
        """From OpenCV's K, R and t, by which a point p of the world is seen at K (R p + t). Other keys can follow."""
        try:
            lens, turn, shift = (np.reshape(np.array(one, float), (3, -1)) for one in (matrix, rotation, translation))
        except (TypeError, ValueError):
            lens = turn = shift = np.zeros(0)
        if (lens.shape, turn.shape, shift.shape) != ((3, 3), (3, 3), (3, 1)):
            raise SceneError("needs a 3×3 camera matrix, a 3×3 rotation and three numbers of translation.", "camera")
        if not np.allclose(lens[[0, 1, 2, 2, 2], [1, 0, 0, 1, 2]], [0, 0, 0, 0, 1]):
            raise SceneError("must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]].", "matrix")
        if not np.allclose(turn @ turn.T, np.eye(3), atol=1e-3) or np.linalg.det(turn) < 0:
            raise SceneError("is not a rotation: its rows must be right, down and forward, of length 1.", "rotation")
        right, _, (east, north, up) = turn
        heading = math.atan2(east, north)
        level = np.array([math.cos(heading), -math.sin(heading), 0])
        roll = math.atan2(right @ np.cross(turn[2], level), right @ level)
        angles = np.degrees([heading, math.atan2(up, math.hypot(east, north)), roll])
        pose = dict(zip(("heading", "pitch", "roll"), angles), position=-turn.T @ shift[:, 0])
        return cls.of(pose | {"intrinsics": lens[[0, 1, 0, 1], [0, 1, 2, 2]]} | keys)
