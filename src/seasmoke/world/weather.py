"""The weather at any time of a scene: from its keys, from a weather file, or as suits its snow."""

from functools import partial
from typing import TYPE_CHECKING, Any

from seasmoke.numerics.rotations import compass
from seasmoke.scene import Scene, Snow
from seasmoke.scene.snow import USUAL_PRECIPITATION
from seasmoke.scene.values import Vector, at, peak
from seasmoke.world.sun import sun_direction
from seasmoke.world.wind import WindField

if TYPE_CHECKING:
    from seasmoke.world.climate import Climate

_WINTER = -5.0  # °C


class Elements:
    """The weather's clock runs at the snow's `time_scale`. An updated scene's goes on, at `time`, from `before`."""

    def __init__(self, scene: Scene, time: float = 0, before: "Elements | None" = None) -> None:
        snow = scene.effects.get(scene.snow or "")
        self._scene, self._snow = scene, snow if isinstance(snow, Snow) else None
        self.since, self.scale = (
            (time, before.clock(time) if before else 0.0),
            self._snow.time_scale if self._snow else 1,
        )
        self._asked = (scene.weather, scene.site, self._snow is not None and self._snow.precipitation is None)
        self.climate: Climate | None = None
        if before and before._asked == self._asked:
            self.climate = before.climate
        elif scene.weather.file is not None:
            from seasmoke.world.climate import read_climate

            self.climate = read_climate(*self._asked)
        self.wind = WindField(scene.blowing, scene.seed, self._recorded("wind"), self._recorded("direction"))

    def clock(self, time: float) -> float:
        """Seconds of weather since the scene's time 0."""
        return self.since[1] + self.scale * (time - self.since[0])

    def temperature(self, time: float) -> float:
        """Of the air [°C]."""
        wintry = self._snow is not None and "temperature" not in self._scene.air.model_fields_set
        return float(at(self._recorded("temperature") or (_WINTER if wintry else self._scene.air.temperature), time))

    def cloud_cover(self, time: float) -> float:
        snows = (
            self._snow is not None and "cloud_cover" not in self._scene.sky.model_fields_set and peak(self.stated) > 0
        )
        return float(at(self._recorded("cloud") or (1.0 if snows else self._scene.sky.cloud_cover), time))

    @property
    def stated(self) -> Any:
        """The snow's `precipitation` [mm/h], which may be keyframes; 0 if the file gives it."""
        if self._snow is None or self._snow.precipitation is None:
            return USUAL_PRECIPITATION if self._snow and not self.climate else 0.0
        return self._snow.precipitation

    def snowfall(self, time: float) -> float:
        """[mm/h]"""
        recorded = self._recorded("snowfall")
        return float(at(self.stated, time) + (3600 * recorded(time) if recorded else 0))

    def sun(self, time: float) -> Vector:
        """The unit vector toward it. A file's clock places it, unless the scene does."""
        if self.climate is None or self._scene.sun.model_fields_set & {"elevation", "azimuth"}:
            return sun_direction(self._scene, time)
        return compass(*(self._column(name, time) for name in ("azimuth", "elevation")))

    def _recorded(self, name: str) -> Any:
        return partial(self._column, name) if self.climate and name in self.climate.columns else None

    def _column(self, name: str, time: float) -> float:
        assert self.climate is not None
        return self.climate.smooth(name, self.clock(time))
