"""Where the sun is."""

from datetime import datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from seasmoke.numerics.rotations import compass
from seasmoke.scene import Scene
from seasmoke.scene.values import Vector, at

_EVENING = (305.0, -2.0)  # azimuth and elevation


def sun_direction(scene: Scene, time: float) -> Vector:
    """The unit vector toward the sun."""
    sun, site = scene.sun, scene.site
    if not sun.given() and any(gas.type == "fire" for gas in scene.gases.values()):
        return compass(*_EVENING)
    if sun.time is None:
        return compass(at(sun.azimuth, time, compass=True), at(sun.elevation, time))
    start = sun.time if sun.time.tzinfo else sun.time.replace(tzinfo=ZoneInfo(str(site.timezone)))
    moment = start.astimezone(ZoneInfo("UTC")) + timedelta(seconds=round(time))
    return compass(*_solar_angles(moment, site.latitude, site.longitude))


@lru_cache(maxsize=4)
def _solar_angles(moment: datetime, latitude: float, longitude: float) -> tuple[float, float]:
    from pvlib.solarposition import get_solarposition

    angles = get_solarposition(moment, latitude, longitude).iloc[0]
    return angles["azimuth"], angles["apparent_elevation"]
