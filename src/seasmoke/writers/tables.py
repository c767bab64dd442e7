"""Figures to CSV files and to plots of them against time."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Columns = Mapping[str, Any]

_MOST_LABELS = 12
_EASTERN_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "Microsoft YaHei", "Hiragino Sans GB")


def heading(name: str) -> str:
    """A name at the start of a cell, which a spreadsheet must not take for a formula."""
    return f"'{name}" if name.lstrip()[:1] in ("=", "+", "-", "@") or name[:1] in ("\t", "\r") else name


def write_csv(path: Path, columns: Columns) -> None:
    import pandas as pd

    pd.DataFrame(columns).to_csv(
        path, index=False, date_format="%Y-%m-%dT%H:%M:%S", float_format="%.9g", lineterminator="\n"
    )


@contextmanager
def figure(path: Path, title: str, size: tuple[float, float]) -> Iterator["Figure"]:
    """A figure of this many inches, which is saved when the block ends."""
    from matplotlib import font_manager, rc_context
    from matplotlib.figure import Figure

    fonts = ["DejaVu Sans", *filter(set(font_manager.get_font_names()).__contains__, _EASTERN_FONTS)]
    with rc_context({"font.family": fonts}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the machine has no font for a name
        made = Figure(size, dpi=110, layout="constrained")
        made.suptitle(title, parse_math=False)
        yield made
        made.savefig(path, format="png")


def plot_history(path: Path, title: str, columns: Columns, panels: Mapping[str, list[str]]) -> None:
    """Columns against the one named `time`, in panels by their labels."""
    with figure(path, title, (9, 1.2 + 1.9 * len(panels))) as made:
        for axes, (label, names) in zip(made.subplots(len(panels), sharex=True, squeeze=False)[:, 0], panels.items()):
            for name in names:
                axes.plot(columns["time"], columns[name], label=name.replace("$", r"\$"), linewidth=1.2)
            axes.set_ylabel(label)
            axes.grid(alpha=0.3)
            axes.ticklabel_format(axis="y", useOffset=False)
            if 1 < len(names) <= _MOST_LABELS:
                axes.legend(fontsize="small", ncols=math.ceil(len(names) / 4))
        axes.set_xlabel("time (s)" if isinstance(columns["time"][0], float) else "")
