"""The light of glowing soot."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

COLDEST, HOTTEST, ENTRIES = 900.0, 2400.0, 128  # K
_SECOND_CONSTANT = 1.438777e7  # h c / k [nm K]
_XYZ_TO_RGB = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]])
# The CIE 1931 observer as lobes of (height, centre, inverse width below, inverse width above); Wyman et al. 2013.
_LOBES = (
    ((0.362, 442.0, 0.0624, 0.0374), (1.056, 599.8, 0.0264, 0.0323), (-0.065, 501.1, 0.0490, 0.0382)),
    ((0.821, 568.8, 0.0213, 0.0247), (0.286, 530.9, 0.0613, 0.0322)),
    ((1.217, 437.0, 0.0845, 0.0278), (0.681, 459.0, 0.0385, 0.0725)),
)


@cache
def soot_light() -> NDArray[np.float32]:
    """Lumens of linear sRGB for each watt radiated, from `COLDEST` to `HOTTEST`.

    Soot's grains are far smaller than a wavelength, so they radiate as a black body times 1 / λ.
    """
    nm, kelvin = np.geomspace(360, 60_000, 600), np.linspace(COLDEST, HOTTEST, ENTRIES)[:, None]
    spectra = nm**-5 / np.expm1(_SECOND_CONSTANT / (nm * kelvin))  # for each equal step of ln λ
    observer = [
        sum(a * np.exp(-((np.where(nm < centre, below, above) * (nm - centre)) ** 2) / 2) for a, centre, below, above in lobes)
        for lobes in _LOBES
    ]
    rgb = 683 * spectra @ (_XYZ_TO_RGB @ observer).T / spectra.sum(axis=1, keepdims=True)
    return np.asarray(np.maximum(rgb, 0), np.float32)
