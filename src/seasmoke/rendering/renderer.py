"""The chain of passes."""

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Vec3, read, upload, write, zeros
from seasmoke.frame import Frame, Sea
from seasmoke.numerics.bodies import body_table
from seasmoke.rendering.camera import View
from seasmoke.rendering.daylight import SKY_COLUMNS, SKY_ROWS, daylight
from seasmoke.rendering.finishing import develop, smooth_edges
from seasmoke.rendering.firelight import gather_lamps
from seasmoke.rendering.glazing import see_through
from seasmoke.rendering.lighting import light_volumes
from seasmoke.rendering.march import march
from seasmoke.rendering.media import Atlas, pack
from seasmoke.rendering.picture import Picture
from seasmoke.rendering.puffs import draw_puffs, stand_in
from seasmoke.rendering.screen import SEA, SKY, Screen
from seasmoke.rendering.sea.maps import MapMaker
from seasmoke.rendering.sea.setting import Setting, setting
from seasmoke.rendering.sea.shading import shade_sea
from seasmoke.rendering.sea.tracing import find_sea
from seasmoke.rendering.shading import shade
from seasmoke.rendering.shadows import cast_shadows
from seasmoke.rendering.sky import noise_texture
from seasmoke.rendering.snow.cover import CoverPass
from seasmoke.rendering.snow.flakes import draw_flakes
from seasmoke.rendering.sprites import SpriteLayer
from seasmoke.rendering.visibility import find_surfaces
from seasmoke.scene.quality import Quality


class Renderer:
    """Keeps buffers from one picture to the next, and nothing else."""

    def __init__(self, quality: Quality) -> None:
        self._quality = quality
        self._noise = upload(noise_texture(), vectors=True)
        self._sky = zeros((SKY_ROWS, SKY_COLUMNS), Vec3)
        self._screen, self._depths, self._layout = Screen.of(1, 1), zeros((1, 1, 1)), (1, 1, 1, False)
        self._atlas: Atlas | None = None
        self._sea_maps: MapMaker | None = None
        self._cover, self._sprites = CoverPass(), SpriteLayer()

    def __deepcopy__(self, memo: object) -> "Renderer":
        return Renderer(self._quality)

    def draw(self, frame: Frame, view: View) -> Picture:
        sea, snow, fall = frame.surfaces.sea, frame.surfaces.snow, frame.snowfall
        lying = snow is not None and not snow.bare
        if self._layout != (layout := (len(frame.volumes) or 1, view.height, view.width, lying)):
            self._screen, self._depths, self._layout = (
                Screen.of(view.width, view.height, lying),
                zeros(layout[:3]),
                layout,
            )
        screen, quality, rays = self._screen, self._quality, view.rays
        day = daylight(frame, view.position)
        write(self._sky, day.sky)
        solids = (body_table(frame.surfaces.bodies, view.position), frame.surfaces.meshes)

        find_surfaces(rays, day.table, *solids, screen)
        if sea:
            water = setting(sea, view, frame.time)
            find_sea(sea, water, view, screen)
        if snow and lying:
            self._cover.find(snow, frame.surfaces.ground is not None, frame.weather.sun, solids[0], view, screen)
        puffs = [one for one in frame.puffs if one.alive]
        media = pack([*frame.volumes, *map(stand_in, puffs)], view.position, self._atlas)
        lamps, volumes, self._atlas = gather_lamps(media), (media.boxes, media.sizes, media.atlas), media.atlas
        light_volumes(media, rays, day.table, self._sky, lamps, *solids)
        cast_shadows(quality.rays, rays, day.table, lamps, *solids, *volumes, screen)
        shade(rays, day.table, self._sky, self._noise, lamps, solids[0], screen)
        if any(body.transmittance for body in frame.surfaces.bodies):
            see_through(rays, day.table, self._sky, *solids, screen)
        if sea:
            self._shade_sea(sea, water, view, day.table, lamps, solids)
        real = len(media.volumes) - len(puffs)  # the stand-ins are last, and are not marched
        march(quality.march, rays, media.boxes[: real + 1], media.sizes[: real + 1], media.atlas, screen, self._depths)
        depths = dict(zip((volume.name for volume in media.volumes[:real]), read(self._depths)))
        for own, one in enumerate(puffs, real):
            self._sprites.clear(screen)
            draw_puffs(one, own, view, day, self._noise, media, screen, self._sprites)
            depths[one.name] = self._sprites.blend(day.exposure, screen)
        if fall and fall.rate > 0 and fall.flakes is not None:
            self._sprites.clear(screen)
            draw_flakes(fall, frame.time, view, day, self._noise, lamps, solids, media, screen, self._sprites)
            depths[fall.name] = self._sprites.blend(day.exposure, screen)
        develop(day.exposure * 2**view.exposure, screen)
        smooth_edges(quality.edge_rays, *view.up, rays, day.table, *solids, screen)
        return self._picture(frame, depths)

    def _picture(self, frame: Frame, depths: dict[str, NDArray[np.float32]]) -> Picture:
        """`depths` are the optical depths of the effects that have any."""
        screen, sea, snow = self._screen, frame.surfaces.sea, frame.surfaces.snow
        shows = read(screen.shows)
        names = [effect.name for effect in (*frame.volumes, *frame.puffs, snow) if effect]
        opacity = {
            name: -np.expm1(-depths[name]) if name in depths else np.zeros(shows.shape, np.float32) for name in names
        }
        if sea:
            opacity[sea.name] = (shows == SEA).astype(np.float32)
        if snow and not snow.bare:
            opacity[snow.name] += (1 - opacity[snow.name]) * read(screen.snow)[..., 0]
        rgb = read(screen.rgb).view(np.uint8).reshape(*shows.shape, 4)[..., :3].copy()
        depth = np.where(shows == SKY, np.float32(np.inf), read(screen.depth))
        return Picture(rgb, depth, np.exp(-sum(depths.values(), np.zeros(shows.shape, np.float32))), opacity)

    def _shade_sea(
        self, sea: Sea, water: Setting, view: View, light: Array, lamps: Array, solids: tuple[Array, Array]
    ) -> None:
        self._sea_maps = self._sea_maps or MapMaker()
        maps = self._sea_maps.make(sea, light, self._sky, self._noise)
        lights = (light, self._sky, self._noise, lamps)
        waves = (water.water, water.churns, sea.table, maps)
        shade_sea(*water.anchor, self._quality.sea_taps, view.rays, *lights, *solids, *waves, self._screen)
