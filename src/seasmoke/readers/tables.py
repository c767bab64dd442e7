"""Tables of text as people and spreadsheets save them: their cells, their numbers and their dates."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from seasmoke.errors import SceneError
from seasmoke.readers.files import existing
from seasmoke.scene.values import Vector

_MEGABYTES = 300
_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "m")
_SPREADSHEET_EPOCH = "1899-12-30"
Row = tuple[str, ...]


def is_comment(first: str) -> bool:
    """Whether a row that starts with this cell is one. A spreadsheet's errors start with # too."""
    return first.startswith("#") and not re.fullmatch(r"#(N/A|NV|[^\W\d]+(/0)?[!?])", first)


@dataclass(frozen=True)
class Sheet:
    """The rows that hold anything, with their cells stripped."""

    name: str
    rows: list[Row]
    lines: list[int]  # where each row is in the file
    comma: bool  # whether it is the decimal mark

    def refuse(self, problem: str, row: int | None = None) -> SceneError:
        where = f'"{self.name}"' if row is None else f'line {self.lines[row]} of "{self.name}"'
        return SceneError(f"{where} {problem}", "file")

    def cells(self, rows: Sequence[int], width: int) -> pd.DataFrame:
        """These rows, cut or padded to a width."""
        padded = [row if len(row := self.rows[n]) == width else (row + ("",) * width)[:width] for n in rows]
        return pd.DataFrame(np.array(padded, object).reshape(-1, width), np.array(rows, int), dtype=str)

    def under_header(self, rows: Sequence[int], width: int) -> pd.DataFrame:
        """The same, for a header of this width, which no row may outrun."""
        for row in (n for n in rows if len(self.rows[n]) > width and any(self.rows[n][width:])):
            raise self.refuse("has more cells than its header. Put decimal commas in quotes, or use points.", row)
        return self.cells(rows, width)

    def dotted(self, cells: pd.Series) -> pd.Series:
        """Numbers with a decimal point, and without marks between their thousands."""
        between = r"[.\s']" if self.comma else r"[,\s']"
        grouped = cells.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({between}\d{{3}})+([.,]\d*)?")
        cells = cells.where(~grouped, cells.str.replace(between, "", regex=True)).str.replace("−", "-")
        return cells.str.replace(",", ".") if self.comma else cells

    def numbers(self, cells: pd.Series, column: str) -> Vector:
        """NaN where a cell is blank. `cells` is indexed by row."""
        values = (
            pd.to_numeric(cells, errors="coerce").astype(float) if not self.comma else pd.Series(np.nan, cells.index)
        )
        odd = cells[values.isna()]
        values[odd.index] = pd.to_numeric(self.dotted(odd.str.rstrip("% ")), errors="coerce").astype(float)
        for row in odd.index[values[odd.index].isna() & ~odd.str.lower().isin(_BLANKS)][:1]:
            raise self.refuse(f'has "{cells[row]:.40}" for {column}, which is not a number.', row)
        return np.array(values, float)

    def times(self, cells: pd.Series) -> pd.DatetimeIndex:
        """Where day and month could be either way round, the right reading is the one whose steps are even."""
        if cells.str.fullmatch(r"\d{5}([.,]\d*)?").all():
            days = self.numbers(cells, "the time")
            return pd.DatetimeIndex(pd.to_datetime(days, unit="D", origin=_SPREADSHEET_EPOCH)).round("min")
        zoned = cells.str.contains(r":\d\d(?:\.\d+)?\s*(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)$", case=False)
        readings = _readings(cells.str.upper(), bool(zoned.all()))
        for row in cells.index[readings[0].isna() | (zoned != zoned.iloc[0])][:1]:
            raise self.refuse(f'has "{cells[row]:.40}" for a time. Write it as in 2024-01-31T13:00.', row)
        readings.sort(key=_unevenness)
        if _unevenness(readings[0]) == _unevenness(readings[-1]) and not readings[0].equals(readings[-1]):
            problem = f'has "{cells.iloc[0]}", in which day and month could be either way round.'
            raise self.refuse(f"{problem} Write it as in 2024-01-31.", cells.index[0])
        return readings[0]


def read_sheet(file: str) -> Sheet:
    path = existing(file, _MEGABYTES, "Remove rows or columns.")
    try:
        text = unicodedata.normalize("NFKC", path.read_text("utf-8-sig", errors="replace"))
        if "\0" in text[:4096]:
            raise SceneError(f'"{path.name}" is not UTF-8 text. Save it as "CSV UTF-8".', "file")
        sample = [line for line in islice(io.StringIO(text), 80) if line.strip()]
        # A comma may be a decimal mark too, so it separates cells only if nothing else does.
        mark = next((mark for mark in "\t;|," if 2 * sum(mark in line for line in sample) > len(sample)), " ")
        reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)
        rows, lines = [], []
        for row in reader:
            if any(cells := tuple(map(str.strip, row))):  # the garbage collector passes over tuples of text
                rows.append(cells)
                lines.append(reader.line_num)
    except (OSError, csv.Error) as error:
        raise SceneError(f'"{path.name}" cannot be read ({error}).', "file") from None
    spread = [cell for row in rows[:: max(len(rows) // 500, 1)] for cell in row]
    spread = [
        cell for cell in spread if not re.fullmatch(r"[-−+]?[1-9]\d{0,2}[.,]\d{3}", cell)
    ]  # these could be either
    commas, points = (sum(bool(re.fullmatch(rf"[-−+]?\d*{mark}\d+", cell)) for cell in spread) for mark in (",", r"\."))
    return Sheet(path.name, rows, lines, commas > points)


def _readings(cells: pd.Series, zoned: bool) -> list[pd.DatetimeIndex]:
    """With the day first, and with the month first, unless the spelling leaves no doubt."""
    late = cells.str.contains(r"[T ]24:00")
    cells, day = cells.str.replace(r"([T ])24:00", r"\g<1>00:00", regex=True), pd.to_timedelta(late.to_numpy(int), "D")
    if cells.str.match(r"\d{4}").all():
        times = _parsed(cells, zoned, {"format": "ISO8601"})
        return [(_parsed(cells, zoned, {"format": "mixed", "yearfirst": True}) if times.hasnans else times) + day]
    orders = [True] if cells.str.match(r"\d\d?\.\d").all() else [True, False]
    return [_parsed(cells, zoned, {"format": "mixed", "dayfirst": first}) + day for first in orders]


def _parsed(cells: pd.Series, zoned: bool, options: dict[str, object]) -> pd.DatetimeIndex:
    with warnings.catch_warnings(action="ignore"):
        times = pd.DatetimeIndex(pd.to_datetime(cells, errors="coerce", utc=True, **options))
    times = times.where(cells.str.contains(r"\d.*\d.*\d").to_numpy(bool))
    return times if zoned else times.tz_localize(None)


def _unevenness(times: pd.DatetimeIndex) -> tuple[int, float]:
    steps = np.abs((times[1:] - times[:-1]).total_seconds())
    return len(set(steps)), float(np.sum(steps.to_numpy()))
