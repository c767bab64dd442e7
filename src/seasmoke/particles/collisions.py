"""Particles that hit each other.

Each finds the one that it touches and closes on most. Two that find each other exchange the impulse
J = −(1 + e)(v₁ − v₂)·n / (1/m₁ + 1/m₂), or become one. As no particle is in two hits at once, momentum is kept and
kinetic energy cannot rise, however many touch, and no thread's order matters. The others hit in later rounds.
"""

from seasmoke.device import Array, Floats, Ints, Static, Vec3, kernel, on_cpu, qd, zeros
from seasmoke.numerics.hashing import Buckets, SpatialHash, bucket_of, neighbours
from seasmoke.numerics.particles import AGE, COLUMNS, LIFETIME, MASS, PLACE, SLIP, TALL, VELOCITY, WIDE, store, vector
from seasmoke.numerics.tiles import bounded
from seasmoke.scene import ParticleSmoke

_LANES = 8  # neighbours that a CPU looks at together


class Collider:
    """Keeps its buffers."""

    def __init__(self) -> None:
        self._hash, self._motions = SpatialHash(), zeros(1)
        self._partners, self._touching = zeros(1, qd.i32), zeros(1, qd.i32)

    def search(
        self, particles: Array, count: int, radius: float, extent: float, sorted_: Array, buckets: int | None = None
    ) -> Ints:
        """Leaves those that are alive in `sorted_`, in the hash's order. Returns how many others each touches."""
        if self._partners.shape[0] < count + _LANES:
            room = count + count // 4 + _LANES
            self._motions, self._partners, self._touching = zeros(6 * room), zeros(room, qd.i32), zeros(room, qd.i32)
        found = self._hash.sort(particles, count, 2 * radius, extent, buckets)
        _gather(found, particles, sorted_, self._motions)
        _search(4 * radius**2, found, self._motions, self._partners, self._touching)
        return self._touching

    def collide(self, sorted_: Array, alive: int, effect: ParticleSmoke) -> None:
        """The particles of the last search."""
        _resolve(alive, effect.restitution, effect.coalesce, self._partners, sorted_)


@kernel
def _gather(buckets: Buckets, particles: Array, sorted_: Array, motions: Floats) -> None:
    """`motions` gets six rows: places and velocities along each axis. Each runs on past its end with its start."""
    count, room = buckets.starts[buckets.starts.shape[0] - 1], motions.shape[0] // 6
    for n in range(count):
        own = buckets.order[n]
        values = qd.Vector([particles[own, column] for column in qd.static(range(COLUMNS))])
        for column in qd.static(range(COLUMNS)):
            sorted_[n, column] = values[column]
        for axis in qd.static(range(3)):
            motions[axis * room + n], motions[(3 + axis) * room + n] = values[PLACE + axis], values[VELOCITY + axis]
    for kind, n in qd.ndrange(6, _LANES):
        motions[kind * room + count + n] = motions[kind * room + n % qd.max(count, 1)]


@qd.func
def _three(motions: Static, first: int, room: int) -> Vec3:
    return Vec3(motions[first], motions[first + room], motions[first + 2 * room])


@kernel
def _search(reach: float, buckets: Buckets, motions: Floats, partners: Ints, touching: Ints) -> None:
    """`reach` is the squared distance at which two touch."""
    lanes = qd.static(_LANES if on_cpu() else 1)
    for n in range(buckets.starts[buckets.starts.shape[0] - 1]):
        count, room = buckets.starts[buckets.starts.shape[0] - 1], bounded(qd.raw_div(motions.shape[0], 6), 27)
        place, velocity = _three(motions, n, room), _three(motions, 3 * room + n, room)
        bucket, most = bucket_of(buckets, place), qd.Vector.zero(qd.f32, lanes)
        chosen, touched = qd.Vector.zero(qd.i32, lanes), qd.Vector.zero(qd.i32, lanes)
        for line in range(9):
            first, end = neighbours(buckets, bucket, line)
            while True:
                start, left = bounded(qd.select(first < count, first, first - count), 27), end - first
                for lane in range(lanes):
                    apart = _three(motions, start + lane, room) - place
                    touches = (apart.norm_sqr() <= reach) & (lane < left)
                    closing = (velocity - _three(motions, 3 * room + start + lane, room)).dot(apart)
                    better = touches & (closing > most[lane])
                    most[lane], chosen[lane] = (
                        qd.select(better, closing, most[lane]),
                        qd.select(better, start + lane, chosen[lane]),
                    )
                    touched[lane] = touched[lane] + qd.select(touches, 1, 0)
                first += lanes
                if first >= end:
                    break
        partner = qd.select(most == most.max(), chosen, -1).max()
        partners[n] = qd.select(most.max() > 0, qd.select(partner < count, partner, partner - count), -1)
        touching[n] = touched.sum() - 1


@kernel
def _resolve(count: int, restitution: float, coalesce: int, partners: Ints, particles: Array) -> None:
    for n in range(count):
        other = partners[n]
        if other > n and partners[qd.max(other, 0)] == n:
            mass, other_mass = particles[n, MASS], particles[other, MASS]
            share = (other_mass + 1e-30) / (mass + other_mass + 2e-30)
            relative = vector(particles, other, VELOCITY) - vector(particles, n, VELOCITY)
            normal = (vector(particles, other, PLACE) - vector(particles, n, PLACE)).normalized(1e-30)
            lost = qd.select(coalesce, relative, (1 + restitution) * relative.dot(normal) * normal)
            for column in qd.static((SLIP, VELOCITY)):
                store(particles, n, column, vector(particles, n, column) + share * lost)
                store(particles, other, column, vector(particles, other, column) - (1 - share) * lost)
            if coalesce:  # the heavier stays where it is, which is on the right side of any wall
                stays, goes = qd.select(mass >= other_mass, n, other), qd.select(mass >= other_mass, other, n)
                left = qd.Vector([particles[k, LIFETIME] - particles[k, AGE] for k in (n, other)])
                particles[stays, LIFETIME] = particles[stays, AGE] + qd.math.mix(left.x, left.y, share)
                for column in qd.static((WIDE, TALL)):  # their volumes add
                    particles[stays, column] = (particles[n, column] ** 1.5 + particles[other, column] ** 1.5) ** (
                        2 / 3
                    )
                particles[stays, MASS], particles[goes, MASS] = mass + other_mass, -1.0
