"""The chain of passes."""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Vec3, read, upload, write, zeros
from seasmoke.frame import Frame, Sea
from seasmoke.numerics.bodies import body_table
from seasmoke.rendering.camera import View
from seasmoke.rendering.daylight import AIR, SKY_COLUMNS, SKY_ROWS, daylight
from seasmoke.rendering.finishing import develop, smooth_edges
from seasmoke.rendering.firelight import gather_lamps
from seasmoke.rendering.glazing import see_through
from seasmoke.rendering.lens import Lens
from seasmoke.rendering.lighting import light_volumes
from seasmoke.rendering.march import lay_veil, march
from seasmoke.rendering.media import Atlas, pack, stir
from seasmoke.rendering.picture import Picture
from seasmoke.rendering.puffs import draw_puffs, stand_in
from seasmoke.rendering.screen import SEA, SKY, Screen
from seasmoke.rendering.sea.maps import MapMaker
from seasmoke.rendering.sea.setting import Setting, setting
from seasmoke.rendering.sea.shading import shade_sea
from seasmoke.rendering.sea.tracing import find_sea
from seasmoke.rendering.shading import Shader
from seasmoke.rendering.shadows import cast_shadows
from seasmoke.rendering.sky import noise_texture
from seasmoke.rendering.snow.cover import CoverPass
from seasmoke.rendering.snow.flakes import draw_flakes
from seasmoke.rendering.sparks import draw_sparks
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
        self._shader = Shader()
        self._cover, self._sprites, self._lens = CoverPass(), SpriteLayer(), Lens()

    def __deepcopy__(self, memo: object) -> "Renderer":
        return Renderer(self._quality)

    def draw(self, frame: Frame, view: View) -> Picture:
        sea, snow, fall = frame.surfaces.sea, frame.surfaces.snow, frame.snowfall
        lying, falling = not all(one.bare for one in snow), fall and fall.rate > 0 and fall.flakes is not None
        if self._layout != (layout := (len(frame.volumes) or 1, view.height, view.width, lying)):
            self._screen, self._depths, self._layout = (
                Screen.of(view.width, view.height, lying),
                zeros(layout[:3]),
                layout,
            )
        screen, quality, rays = self._screen, self._quality, view.rays
        day = daylight(frame, view)
        write(self._sky, day.sky)
        solids = (body_table(frame.surfaces.bodies, view.position), frame.surfaces.meshes)

        find_surfaces(rays, day.table, *solids, screen)
        if sea:
            water = setting(sea, view, frame.time)
            find_sea(sea, water, view, screen)
        if lying:
            self._cover.find(snow, frame.surfaces.ground is not None, frame.weather.sun, solids[0], view, screen)
        puffs = [one for one in frame.puffs if one.alive]
        media = pack([*frame.volumes, *map(stand_in, puffs)], view.position, day.flame_gain, self._atlas)
        volumes, self._atlas = (media.boxes, media.sizes, media.atlas), media.atlas
        lamps = gather_lamps(media, frame.surfaces.bodies, view.position, day.firelight_gain)
        light_volumes(media, rays, day.table, self._sky, lamps, *solids)
        cast_shadows(math.ceil(quality.rays), quality.rays < 1, rays, day.table, lamps, *solids, *volumes, screen)
        self._shader.shade(rays, day.table, self._sky, self._noise, lamps, solids[0], screen)
        if any(body.transmittance for body in frame.surfaces.bodies):
            see_through(rays, day.table, self._sky, *solids, screen)
        if sea:
            self._shade_sea(sea, water, view, (day.table, self._sky, self._noise, lamps), (*solids, *volumes))
        real, depths = media.only(len(media.volumes) - len(puffs)), {}  # the stand-ins are last, and are not marched
        if falling or view.blurs:
            stir(real)
        if real.volumes:
            gains = (quality.march, day.table[AIR, 1], day.exposure)
            march(*gains, rays, real.boxes, real.sizes, real.atlas, screen, self._depths)
            depths = dict(zip((volume.name for volume in real.volumes), read(self._depths)))
        if view.blurs:
            self._lens.blur(quality.lens_taps, view, solids, real if real.volumes else None, screen)
        if real.volumes:
            lay_veil(screen)
        for own, one in enumerate(puffs, len(real.volumes)):
            self._sprites.clear(screen)
            draw_puffs(one, own, view, day, self._noise, media, screen, self._sprites)
            depths[one.name] = self._sprites.blend(day.exposure, screen)
        if fall and falling:
            self._sprites.clear(screen)
            draw_flakes(fall, frame.time, view, day, self._noise, lamps, solids, media, screen, self._sprites)
            depths[fall.name] = self._sprites.blend(day.exposure, screen)
        draw_sparks(media, view, day.exposure, self._noise, screen, self._sprites)
        develop(day.exposure * 2**view.exposure, screen)
        smooth_edges(quality.edge_rays, *view.up, rays, day.table, *solids, screen)
        return self._picture(frame, depths)

    def _picture(self, frame: Frame, depths: dict[str, NDArray[np.float32]]) -> Picture:
        """`depths` are the optical depths of the effects that have any."""
        screen, sea, snow = self._screen, frame.surfaces.sea, frame.surfaces.snow
        shows = read(screen.shows)
        names = [effect.name for effects in (frame.volumes, frame.puffs, snow) for effect in effects]
        opacity = {
            name: -np.expm1(-depths[name]) if name in depths else np.zeros(shows.shape, np.float32) for name in names
        }
        if sea:
            opacity[sea.name] = (shows == SEA).astype(np.float32)
        if not all(one.bare for one in snow):
            opacity[snow[0].name] += (1 - opacity[snow[0].name]) * read(screen.snow)[..., 0]
        rgb = read(screen.rgb).view(np.uint8).reshape(*shows.shape, 4)[..., :3].copy()
        depth = np.where(shows == SKY, np.float32(np.inf), read(screen.depth))
        return Picture(rgb, depth, np.exp(-sum(depths.values(), np.zeros(shows.shape, np.float32))), opacity)

    def _shade_sea(
        self, sea: Sea, water: Setting, view: View, lights: tuple[Array, ...], mirrored: tuple[Array, ...]
    ) -> None:
        self._sea_maps = self._sea_maps or MapMaker()
        waves = (water.water, water.churns, sea.table, self._sea_maps.make(sea, *lights[:3]))
        shade_sea(*water.anchor, self._quality.sea_taps, view.rays, *lights, *mirrored, *waves, self._screen)
