"""The chain of passes."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Vec3, read, upload, write, zeros
from seasmoke.frame import Frame
from seasmoke.numerics.bodies import body_table
from seasmoke.rendering.camera import View
from seasmoke.rendering.compositing import Plate, composite, keep_effects, lay_depth, layer_of, matched
from seasmoke.rendering.daylight import AIR, PLACE, SKY_COLUMNS, SKY_ROWS, SUN, SUNSHINE, Daylight, daylight
from seasmoke.rendering.draughts import stir
from seasmoke.rendering.finishing import develop, encode, find_edges, untoned
from seasmoke.rendering.firelight import gather_lamps
from seasmoke.rendering.glazing import see_through
from seasmoke.rendering.lens import Lens
from seasmoke.rendering.lighting import light_volumes
from seasmoke.rendering.march import lay_veil, march, windows_of
from seasmoke.rendering.media import Atlas, Media, pack
from seasmoke.rendering.passes import inside_smoke, motion_of_puffs, without_effects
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
from seasmoke.rendering.smoke_shadows import shade_by_volumes
from seasmoke.rendering.snow.cover import CoverPass
from seasmoke.rendering.snow.flakes import draw_flakes
from seasmoke.rendering.snow.haze import lay_haze
from seasmoke.rendering.sparks import draw_sparks
from seasmoke.rendering.sprites import SpriteLayer
from seasmoke.rendering.visibility import find_surfaces
from seasmoke.scene.quality import Quality
from seasmoke.scene.values import linear

Solids = tuple[Array, Array]
"""A table of bodies, and their meshes."""
Depths = dict[str, NDArray[np.float32]]
"""The optical depth at each pixel, of the effects that have any."""


class Renderer:
    """Keeps its buffers, and what they hold of all that has stood still. No picture depends on those before it."""

    def __init__(self, quality: Quality) -> None:
        self._quality = quality
        self._noise = upload(noise_texture(), vectors=True)
        self._sky = zeros((SKY_ROWS, SKY_COLUMNS), Vec3)
        self._screen, self._depths, self._layout = Screen.of(1, 1), zeros((1, 1, 1)), (1, 1, False)
        self._seen: object = None
        self._atlas: Atlas | None = None
        self._sea_maps: MapMaker | None = None
        self._shader = Shader()
        self._cover, self._sprites, self._lens = CoverPass(), SpriteLayer(), Lens()

    def __deepcopy__(self, memo: object) -> "Renderer":
        return Renderer(self._quality)

    def draw(
        self,
        frame: Frame,
        view: View,
        plate: Plate | None = None,
        passes: Collection[str] = (),
        brief: View | None = None,
        effects: bool = True,
    ) -> Picture:
        """The `motion` pass needs the same view with a `brief` shutter."""
        day = daylight(frame, view)
        found: dict[str, Array] = {}
        day = matched(day, plate, frame.snow_haze) if plate and plate.match else day
        if "clean" in passes or not effects:
            clean = without_effects(frame)
            bare = (clean, view, day if plate else replace(daylight(clean, view), exposure=day.exposure))
            frame, _, day = (frame, view, day) if effects else bare
            found["clean"] = self._draw(*bare, plate).rgb
        if "layer" in passes and plate is None:
            found["layer"] = self._draw(frame, view, day, Plate()).layer
        picture = self._draw(frame, view, day, plate, brief)
        if "linear" in passes and plate is None:
            found["linear"] = read(self._screen.radiance) * np.float32(day.exposure * 2**view.exposure)
        elif "linear" in passes:
            behind = 0 if plate is None or plate.rgb is None else untoned(linear(plate.rgb / 255)).astype(np.float32)
            found["linear"] = picture.layer[..., :3] + (1 - picture.layer[..., 3:]) * behind
        if "smoke_depth" in passes or "temperature" in passes:
            found |= inside_smoke(frame, view, picture.depth)
        return replace(picture, passes={name: (found | picture.passes)[name] for name in passes})

    def _draw(self, frame: Frame, view: View, day: Daylight, plate: Plate | None, brief: View | None = None) -> Picture:
        solids = (body_table(frame.surfaces.bodies, view.position), frame.surfaces.meshes)
        water = setting(frame.surfaces.sea, view, frame.time) if frame.surfaces.sea else None
        seen = _standing(frame, view, day, solids)
        still, self._seen = not plate and seen == self._seen, None
        self._find(frame, view, day, plate, solids, water, still)
        screen, puffs = self._screen, [one for one in frame.puffs if one.alive]
        media = pack([*frame.volumes, *map(stand_in, puffs)], view.position, day.flame_gain, self._atlas)
        lamps, self._atlas = gather_lamps(media, frame.surfaces.bodies, view.position, day.firelight_gain), media.atlas
        self._light(frame, view, day, solids, water, media, lamps, still)
        if plate:
            keep_effects(screen)
            self._shader.forget()
        hazed: Depths = {}
        if plate and plate.depth is not None and frame.snowfall and frame.snow_haze:
            hazed[frame.snowfall.name] = lay_haze(frame.snow_haze, plate.depth, view, day, self._sky, screen)
        real = media.only(len(media.volumes) - len(puffs))  # the stand-ins are last, and are not marched
        depths = self._veil(view, day, solids, real, stirred=bool(frame.snowfall or brief))
        veiled = 1 - read(screen.veil)[..., 3] if plate and real.volumes else np.float32(1)
        strewn = self._strew(frame, view, day, solids, media, lamps)
        strewn |= {name: depth + strewn.get(name, 0) for name, depth in hazed.items()}
        picture, exposure = self._labels(frame, depths | strewn), day.exposure * 2**view.exposure
        if brief:
            motion = picture.passes["motion"] = self._lens.motion(brief, solids, real, day.exposure, screen)
            for one in puffs:
                motion[picture.mask(one.name, 0.5)] = motion_of_puffs(one, brief)[picture.mask(one.name, 0.5)]
        if plate:
            layer = picture.passes["layer"] = layer_of(
                screen, exposure, veiled * np.exp(-sum(strewn.values(), np.float32(0)))
            )
            behind = np.zeros((view.height, view.width, 3), np.uint8) if plate.rgb is None else plate.rgb
            return replace(picture, rgb=composite(layer, behind))
        develop(exposure, screen)
        if not still or water or screen.nearness.shape != (1, 1):
            find_edges(self._quality.edge_rays, view.rays, day.table, *solids, screen)
        self._seen = seen  # only now is every buffer whole
        return replace(picture, rgb=encode(self._quality.edge_rays, view, water is not None, screen))

    def _find(
        self,
        frame: Frame,
        view: View,
        day: Daylight,
        plate: Plate | None,
        solids: Solids,
        water: Setting | None,
        still: bool,
    ) -> None:
        """What each pixel shows."""
        surfaces = frame.surfaces
        lying = not all(one.bare for one in surfaces.snow)
        if self._layout != (layout := (view.height, view.width, lying)):
            self._screen, self._layout = Screen.of(view.width, view.height, lying), layout
        if plate and plate.depth is not None:
            groundless = day.table.copy()
            groundless[AIR, 2] = 0
            find_surfaces(False, view.rays, groundless, *solids, self._screen)
            lay_depth(plate.depth, view, self._screen)
        else:
            find_surfaces(still, view.rays, day.table, *solids, self._screen)
        if surfaces.sea and water:
            find_sea(surfaces.sea, water, view, self._screen)
        if lying:
            self._cover.find(
                surfaces.snow, surfaces.ground is not None, frame.weather.sun, solids[0], view, self._screen
            )

    def _light(
        self,
        frame: Frame,
        view: View,
        day: Daylight,
        solids: Solids,
        water: Setting | None,
        media: Media,
        lamps: Array,
        still: bool,
    ) -> None:
        """The volumes' cells, and then the surfaces."""
        screen, quality, rays, sea = self._screen, self._quality, view.rays, frame.surfaces.sea
        volumes, lights = (media.boxes, media.sizes, media.atlas), (day.table, self._sky, self._noise, lamps)
        write(self._sky, day.sky)
        light_volumes(media, rays, day.table, self._sky, lamps, *solids)
        cast_shadows(quality.rays, still, rays, day.table, lamps, solids, screen)
        if media.volumes:
            shade_by_volumes(round(8 * math.sqrt(quality.rays)), rays, day.table, media, screen)
        self._shader.shade(still, rays, *lights, solids[0], screen)
        if any(body.transmittance for body in frame.surfaces.bodies):
            see_through(rays, day.table, self._sky, *solids, screen)
        if sea and water:
            self._sea_maps = self._sea_maps or MapMaker()
            waves = (water.water, water.churns, sea.table, self._sea_maps.make(sea, *lights[:3]))
            shade_sea(*water.anchor, quality.sea_taps, rays, *lights, *solids, *volumes, *waves, screen)

    def _veil(self, view: View, day: Daylight, solids: Solids, media: Media, stirred: bool) -> Depths:
        """The volumes over the surfaces, both through the lens."""
        screen, quality = self._screen, self._quality
        if stirred or view.blurs:
            stir(media)
        if media.volumes:
            if self._depths.shape != (shape := (len(media.volumes), view.height, view.width)):
                self._depths = zeros(shape)
            gains, volumes = (quality.march, day.table[AIR, 1], day.exposure), (media.boxes, media.sizes, media.atlas)
            march(*gains, not view.blurs, windows_of(media, view), view.rays, *volumes, screen, self._depths)
        if view.blurs:
            self._lens.blur(quality.lens_taps, view, solids, media if media.volumes else None, screen)
        if view.blurs and media.volumes:
            lay_veil(screen)
        return dict(zip((volume.name for volume in media.volumes), read(self._depths)))

    def _strew(self, frame: Frame, view: View, day: Daylight, solids: Solids, media: Media, lamps: Array) -> Depths:
        """The billboards."""
        screen, sprites, fall, depths = self._screen, self._sprites, frame.snowfall, {}
        puffs = [one for one in frame.puffs if one.alive]
        for own, one in enumerate(puffs, len(media.volumes) - len(puffs)):
            sprites.clear(screen)
            draw_puffs(one, own, view, day, self._noise, media, screen, sprites)
            depths[one.name] = sprites.blend(day.exposure, screen)
        if fall and fall.rate > 0 and fall.flakes is not None:
            sprites.clear(screen)
            draw_flakes(fall, frame.time, view, day, self._noise, lamps, solids, media, screen, sprites)
            depths[fall.name] = sprites.blend(day.exposure, screen)
        draw_sparks(media, view, day.exposure, self._noise, screen, sprites)
        return depths

    def _labels(self, frame: Frame, depths: Depths) -> Picture:
        """A picture without its colours."""
        screen, sea, snow = self._screen, frame.surfaces.sea, frame.surfaces.snow
        shows = read(screen.shows)
        names = [effect.name for effects in (frame.volumes, frame.puffs, snow) for effect in effects]
        clear = {name: np.exp(-depth) for name, depth in depths.items()}
        opacity = {name: 1 - clear[name] if name in clear else np.zeros(shows.shape, np.float32) for name in names}
        if sea:
            opacity[sea.name] = (shows == SEA).astype(np.float32)
        if not all(one.bare for one in snow):
            opacity[snow[0].name] += (1 - opacity[snow[0].name]) * read(screen.snow)[..., 0]
        depth = np.where(shows == SKY, np.float32(np.inf), read(screen.depth))
        transmittance = reduce(np.multiply, clear.values()) if clear else np.ones(shows.shape, np.float32)
        return Picture(np.zeros((0, 0, 3), np.uint8), depth, transmittance, opacity)


def _standing(frame: Frame, view: View, day: Daylight, solids: Solids) -> object:
    """All that decides which body or ground a pixel shows, and their shadows by day."""
    arrays = (view.rays, solids[0], day.table[[SUN, PLACE]], day.table[AIR, ::2], day.table[SUNSHINE].any())
    covers = (frame.surfaces.sea is None, all(one.bare for one in frame.surfaces.snow))
    return view.width, view.height, solids[1], covers, [array.tobytes() for array in arrays]
