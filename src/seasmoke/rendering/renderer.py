"""The chain of passes."""

import numpy as np

from seasmoke.device import Array, Vec3, read, upload, write, zeros
from seasmoke.frame import Frame, Sea
from seasmoke.numerics.bodies import body_table
from seasmoke.rendering.camera import View
from seasmoke.rendering.daylight import SKY_COLUMNS, SKY_ROWS, daylight
from seasmoke.rendering.finishing import develop, smooth_edges
from seasmoke.rendering.firelight import gather_lamps
from seasmoke.rendering.lighting import light_volumes
from seasmoke.rendering.march import march
from seasmoke.rendering.media import Atlas, pack
from seasmoke.rendering.picture import Picture
from seasmoke.rendering.screen import SEA, SKY, Screen
from seasmoke.rendering.sea.maps import MapMaker
from seasmoke.rendering.sea.setting import Setting, setting
from seasmoke.rendering.sea.shading import shade_sea
from seasmoke.rendering.sea.tracing import find_sea
from seasmoke.rendering.shading import shade
from seasmoke.rendering.shadows import cast_shadows
from seasmoke.rendering.sky import noise_texture
from seasmoke.rendering.visibility import find_surfaces
from seasmoke.scene.quality import Quality


class Renderer:
    """Keeps buffers from one picture to the next, and nothing else."""

    def __init__(self, quality: Quality) -> None:
        self._quality = quality
        self._noise = upload(noise_texture(), vectors=True)
        self._sky = zeros((SKY_ROWS, SKY_COLUMNS), Vec3)
        self._screen, self._depths = Screen.of(1, 1), zeros((1, 1, 1))
        self._atlas: Atlas | None = None
        self._sea_maps: MapMaker | None = None

    def __deepcopy__(self, memo: object) -> "Renderer":
        return Renderer(self._quality)

    def draw(self, frame: Frame, view: View) -> Picture:
        if self._depths.shape != (shape := (len(frame.volumes) or 1, view.height, view.width)):
            self._screen, self._depths = Screen.of(view.width, view.height), zeros(shape)
        screen, quality, rays = self._screen, self._quality, view.rays
        day = daylight(frame, view.position)
        write(self._sky, day.sky)
        solids = (body_table(frame.surfaces.bodies, view.position), frame.surfaces.meshes)

        find_surfaces(rays, day.table, *solids, screen)
        if sea := frame.surfaces.sea:
            water = setting(sea, view, frame.time)
            find_sea(sea, water, view, screen)
        media = pack(frame.volumes, view.position, self._atlas)
        lamps, volumes, self._atlas = gather_lamps(media), (media.boxes, media.sizes, media.atlas), media.atlas
        light_volumes(media, rays, day.table, self._sky, lamps, *solids)
        cast_shadows(quality.rays, rays, day.table, lamps, *solids, *volumes, screen)
        shade(rays, day.table, self._sky, self._noise, lamps, solids[0], screen)
        if sea:
            self._shade_sea(sea, water, view, day.table, lamps, solids)
        march(quality.march, rays, *volumes, screen, self._depths)
        develop(day.exposure * 2**view.exposure, screen)
        smooth_edges(quality.edge_rays, *view.up, rays, day.table, *solids, screen)

        depths = read(self._depths)[: len(media.volumes)]
        opacity = {volume.name: np.zeros(shape[1:], np.float32) for volume in frame.volumes}
        opacity |= {volume.name: -np.expm1(-depth) for volume, depth in zip(media.volumes, depths)}
        rgb = read(screen.rgb).view(np.uint8).reshape(*shape[1:], 4)[..., :3].copy()
        shows = read(screen.shows)
        if sea:
            opacity[sea.name] = (shows == SEA).astype(np.float32)
        depth = np.where(shows == SKY, np.float32(np.inf), read(screen.depth))
        return Picture(rgb, depth, np.exp(-depths.sum(axis=0)), opacity)

    def _shade_sea(
        self, sea: Sea, water: Setting, view: View, light: Array, lamps: Array, solids: tuple[Array, Array]
    ) -> None:
        self._sea_maps = self._sea_maps or MapMaker()
        maps = self._sea_maps.make(sea, light, self._sky, self._noise)
        lights = (light, self._sky, self._noise, lamps)
        waves = (water.water, water.churns, sea.table, maps)
        shade_sea(*water.anchor, self._quality.sea_taps, view.rays, *lights, *solids, *waves, self._screen)
