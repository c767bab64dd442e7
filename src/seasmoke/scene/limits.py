"""How much can be asked for: by fixed limits, and by the memory of this machine."""

import math
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from seasmoke.errors import SceneError

_RESERVED = 1.8e9  # bytes of addresses that the libraries take without using them
_CONTAINER = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Limit:
    things: str
    most: int  # most of these keep a kernel's index within 32 bits
    size: int  # bytes for each, at the peak

    @property
    def here(self) -> float:
        return min(self.most, usable_memory() // self.size)

    def check(self, count: float, remedy: str, key: str, described: str = "") -> None:
        if count > self.here:
            memory = f" that fit in {usable_memory() / 1e9:.1f} GB of memory" * (self.here < self.most)
            problem = f"{described or f'{count:,.0f}'} {self.things} are past the limit of {self.here:,.0f}{memory}."
            raise SceneError(f"{problem} {remedy}", key)


CELLS = Limit("cells", 10**9, 90)
PARTICLES = Limit("particles", 50_000_000, 500)
FLAKES = Limit("flakes", 10**8, 40)
COLUMNS = Limit("cells", 4096**2, 300)
TEXELS = Limit("samples of waves", 16 * 2048**2, 100)
TRIANGLES = Limit("triangles", 16_000_000, 450)
PIXELS = Limit("pixels", 8192**2, 330)


@cache
def usable_memory() -> float:
    """Four fifths of the machine's [bytes], or of what its container or the process may have."""
    if sys.platform == "win32":
        import psutil

        return 0.8 * psutil.virtual_memory().total
    import resource

    caps: list[float] = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER:
        with suppress(OSError, ValueError):  # there is none, or it says "max"
            caps.append(int(Path(path).read_text()))
    addresses = resource.getrlimit(resource.RLIMIT_AS)[0]
    return 0.8 * min(*caps, max(addresses - _RESERVED, addresses / 8) if addresses > 0 else math.inf)
