"""The table of particles: its room, its dead, and its ledger."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Ints, Vec3, kernel, qd, read, upload, write, zeros
from seasmoke.numerics.particles import AGE, HOME, LIFETIME, MASS, PASSIVE, PLACE, vector
from seasmoke.scene.values import Vector

_GROUP = 32  # particles that are added up together; the host adds up the groups


@dataclass
class Cloud:
    """Rows up to `count` are in use, and `alive` of them are. Masses are in kg."""

    table: Array = field(default_factory=lambda: zeros((1, PASSIVE)))
    spare: Array = field(default_factory=lambda: zeros((1, PASSIVE)))
    count: int = 0
    alive: int = 0
    emitted: float = 0.0
    held: float = 0.0
    decayed: float = 0.0
    bounds: Vector = field(default_factory=lambda: np.zeros((2, 3)))

    @property
    def extent(self) -> float:
        """No coordinate is beyond it [m]."""
        return float(np.abs(self.bounds).max())

    def add(self, rows: NDArray[np.float32]) -> None:
        if self.count + len(rows) > self.table.shape[0] or rows.shape[1] > self.table.shape[1]:
            room = (math.ceil(1.4 * (self.count + len(rows))), max(rows.shape[1], self.table.shape[1]))
            old, self.table, self.spare = read(self.table)[: self.count], zeros(room), zeros(room)
            if self.count:
                _append(0, np.ascontiguousarray(old), self.table)
        _append(self.count, rows, self.table)
        self.count, self.emitted = self.count + len(rows), self.emitted + float(rows[:, MASS].sum(dtype=float))

    def reckon(self, dt: float, decay: float) -> None:
        """Let mass decay [1/s] over a step, bury the particles whose life is over, and weigh the rest."""
        if not self.count:
            return
        sums = np.empty((math.ceil(self.count / _GROUP), 9), np.float32)
        _reckon(self.count, dt, decay, self.table, sums)
        alive, self.held, decayed = (float(sums[:, n].sum(dtype=float)) for n in range(3))
        self.alive, self.decayed = round(alive), self.decayed + decayed
        corners = [[sums[:, 3 + n].min(), sums[:, 6 + n].max()] for n in range(3)]
        self.bounds = np.array(corners, float).T if self.alive else np.zeros((2, 3))
        if self.alive < 0.85 * self.count:
            _compact(self.count, upload(np.cumsum(np.r_[0, sums[:-1, 0]]).astype(int)), self.table, self.spare)
            self.swap()

    def shift(self, way: Vector) -> None:
        rows = read(self.table)
        for column in [PLACE] + [HOME] * (rows.shape[1] > PASSIVE):
            rows[:, column : column + 3] += way
        write(self.table, rows)
        self.bounds = self.bounds + way

    def swap(self) -> None:
        """Take the spare table, which has been filled with the particles that are alive."""
        self.table, self.spare, self.count = self.spare, self.table, self.alive


@kernel
def _append(first: int, rows: Array, table: Array) -> None:
    for n in range(rows.shape[0]):
        for column in range(table.shape[1]):
            table[first + n, column] = qd.select(
                column < rows.shape[1], rows[n, qd.min(column, rows.shape[1] - 1)], 0.0
            )


@kernel
def _reckon(count: int, dt: float, decay: float, table: Array, sums: Array) -> None:
    """For each group: how many are alive, their mass, the mass that went, and their low and high corners."""
    for group in range(sums.shape[0]):
        totals, low, high = Vec3(0.0), Vec3(1e30), Vec3(-1e30)
        for n in range(group * _GROUP, qd.min((group + 1) * _GROUP, count)):
            mass = table[n, MASS]
            if mass >= 0:
                left = mass
                if decay > 0:
                    left *= qd.exp(-decay * qd.min(dt, table[n, AGE]))
                    table[n, MASS] = left
                if table[n, AGE] >= table[n, LIFETIME]:
                    table[n, MASS], totals.z = -1.0, totals.z + mass
                else:
                    totals += Vec3(1, left, mass - left)
                    low, high = qd.min(low, vector(table, n, PLACE)), qd.max(high, vector(table, n, PLACE))
        for axis in qd.static(range(3)):
            sums[group, axis], sums[group, 3 + axis], sums[group, 6 + axis] = totals[axis], low[axis], high[axis]


@kernel
def _compact(count: int, firsts: Ints, table: Array, packed: Array) -> None:
    for group in firsts:
        place = firsts[group]
        for n in range(group * _GROUP, qd.min((group + 1) * _GROUP, count)):
            if table[n, MASS] >= 0:
                for column in range(table.shape[1]):
                    packed[place, column] = table[n, column]
                place += 1
