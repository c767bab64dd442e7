"""What `export` writes in each format."""

from seasmoke.errors import SceneError
from seasmoke.exporting.base import Exporter, Options
from seasmoke.exporting.flipbooks import Flipbook
from seasmoke.exporting.maps import Maps
from seasmoke.exporting.pictures import Exr, Npz
from seasmoke.exporting.surfaces import Gltf, Ply
from seasmoke.exporting.usd import Usd
from seasmoke.exporting.volumes import Vdb
from seasmoke.scene import Scene
from seasmoke.scene.table import chosen

FORMATS: dict[str, type[Exporter]] = {
    kind.__name__.lower(): kind for kind in (Vdb, Usd, Gltf, Ply, Maps, Flipbook, Exr, Npz)
}


def exporter(name: str, scene: Scene, options: Options) -> Exporter:
    kind, types = FORMATS[chosen(name, FORMATS, "format", "format")], {one.type for one in scene.effects.values()}
    fitting = [other for other, one in FORMATS.items() if not one.types or types & set(one.types)]
    if name not in fitting:
        problem = f"this format holds {', '.join(kind.types)}, and the scene has none."
        raise SceneError(f"{problem} Choose from {', '.join(fitting)}.", "format")
    return kind(scene, options)
