"""A rendered picture, and what it says of each effect."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.errors import SceneError
from seasmoke.scene.files import path_of
from seasmoke.scene.table import chosen
from seasmoke.writers.files import staging
from seasmoke.writers.pictures import write_png


@dataclass(frozen=True)
class Picture:
    """Every array is indexed by row, then column."""

    rgb: NDArray[np.uint8]  # sRGB
    depth: NDArray[np.float32]  # of the first surface along the line of sight [m]; inf for sky
    transmittance: NDArray[np.float32]  # of all effects in front of that surface, without haze
    opacity: dict[str, NDArray[np.float32]]  # of each effect alone
    passes: dict[str, NDArray[Any]] = field(default_factory=dict)  # those that were asked for; also attributes

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in self.__dict__.get("passes", ()):
            raise AttributeError(f'a picture has no "{name}". Ask for a pass with render(passes=[...]).')
        return self.passes[name]

    def _repr_png_(self) -> bytes:
        """A notebook shows it."""
        from PIL import Image

        return bytes(Image.fromarray(self.rgb)._repr_png_() or b"")

    def __repr__(self) -> str:
        return f"<Picture {self.rgb.shape[1]}×{self.rgb.shape[0]}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `rgb` as a PNG."""
        if (file := path_of(path)).suffix.lower() != ".png":
            raise SceneError("must end in .png.", str(file))
        with staging(file.parent) as stage:
            write_png(stage / file.name, self.rgb)

    def mask(self, effect: str, threshold: float = 0.1) -> NDArray[np.bool_]:
        """The pixels in which an effect's opacity exceeds `threshold`."""
        if not isinstance(threshold, int | float | np.floating) or not 0 <= threshold <= 1:
            raise SceneError(f"must be an opacity from 0 to 1, not {threshold!r:.60}.", "threshold")
        return self.opacity[chosen(effect, self.opacity, "effect")] > threshold

    def box(self, effect: str, threshold: float = 0.1) -> tuple[int, int, int, int] | None:
        """The mask's left, top, right and bottom, the last two exclusive; None if it is empty."""
        rows, columns = np.nonzero(self.mask(effect, threshold))
        return (int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1) if len(rows) else None
