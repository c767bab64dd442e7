"""Particles that hit each other.

Each finds the one that it touches and closes on most. Two that find each other exchange the impulse
J = −(1 + e)(v₁ − v₂)·n / (1/m₁ + 1/m₂), or become one. As no particle is in two hits at once, momentum is kept and
kinetic energy cannot rise, however many touch, and no thread's order matters. The others hit in later rounds.
"""

from seasmoke.device import Array, Floats, Ints, Static, Vec3, kernel, on_cpu, qd, zeros
from seasmoke.numerics.hashing import Buckets, SpatialHash, bucket_of, neighbours
from seasmoke.numerics.particles import AGE, LIFETIME, MASS, PLACE, SLIP, TALL, VELOCITY, WIDE, store, vector
from seasmoke.numerics.tiles import bounded
from seasmoke.scene import ParticleSmoke

_LANES = 8  # neighbours that a CPU looks at together
_FETCHED = 64  # rows that it fetches together


class Collider:
    """Keeps its buffers. It leaves the particles that are alive in `sorted_`, in the hash's order.

    No coordinate is beyond the `extent`.
    """

    def __init__(self) -> None:
        self._hash, self._motions, self._found = SpatialHash(), zeros(1), zeros(1, qd.i32)

    def touching(
        self, particles: Array, count: int, radius: float, extent: float, sorted_: Array, buckets: int | None = None
    ) -> Ints:
        """How many others each touches."""
        found = self._sort(particles, count, radius, extent, sorted_, buckets)
        _search(True, 4 * radius**2, found, self._motions, self._found)
        return self._found

    def collide(self, particles: Array, count: int, effect: ParticleSmoke, extent: float, sorted_: Array) -> None:
        found = self._sort(particles, count, effect.collision_radius, extent, sorted_, None)
        _search(False, 4 * effect.collision_radius**2, found, self._motions, self._found)
        _resolve(found, effect.restitution, effect.coalesce, self._found, sorted_)

    def _sort(
        self, particles: Array, count: int, radius: float, extent: float, sorted_: Array, buckets: int | None
    ) -> Buckets:
        if self._found.shape[0] < count + _LANES:
            room = count + count // 4 + _LANES
            self._motions, self._found = zeros(6 * room), zeros(room, qd.i32)
        found = self._hash.sort(particles, count, 2 * radius, extent, buckets)
        _gather(particles.shape[1], found, particles, sorted_, self._motions)
        return found


@qd.func
def _alive(buckets: Buckets) -> int:
    return buckets.starts[buckets.starts.shape[0] - 1]


@kernel
def _gather(columns: Static, buckets: Buckets, particles: Array, sorted_: Array, motions: Floats) -> None:
    """`motions` gets six rows: places and velocities along each axis. Each runs on past its end with its start."""
    count, room, group = _alive(buckets), motions.shape[0] // 6, qd.static(_FETCHED if on_cpu() else 1)
    for part in range((count + group - 1) // group):
        end = qd.min((part + 1) * group, count)
        if qd.static(on_cpu()):  # only touch each row's two ends: in a short loop, their loads overlap
            for n in range(part * group, end):
                sorted_[n, 0] = particles[buckets.order[n], 0] + particles[buckets.order[n], columns - 1]
        for n in range(part * group, end):
            own = buckets.order[n]
            values = qd.Vector([particles[own, column] for column in qd.static(range(columns))])
            for column in qd.static(range(columns)):
                sorted_[n, column] = values[column]
            for axis in qd.static(range(3)):
                motions[axis * room + n] = values[PLACE + axis]
                motions[(3 + axis) * room + n] = values[VELOCITY + axis]
    for kind, n in qd.ndrange(6, _LANES):
        motions[kind * room + count + n] = motions[kind * room + n % qd.max(count, 1)]


@qd.func
def _three(motions: Static, first: int, room: int) -> Vec3:
    return Vec3(motions[first], motions[first + room], motions[first + 2 * room])


@kernel
def _search(counting: Static, reach: float, buckets: Buckets, motions: Floats, found: Ints) -> None:
    """`reach` is the squared distance at which two touch. Finds each one's partner, or counts those that it touches.

    A CPU's lanes may run past the end of a line. Seeing a particle twice changes only the count.
    """
    lanes = qd.static(_LANES if on_cpu() else 1)
    for n in range(_alive(buckets)):
        count, room = _alive(buckets), bounded(qd.raw_div(motions.shape[0], 6), 27)
        place, velocity = _three(motions, n, room), _three(motions, 3 * room + n, room)
        bucket, most, chosen = bucket_of(buckets, place), qd.Vector.zero(qd.i32, lanes), qd.Vector.zero(qd.i32, lanes)
        for east in range(-1, 2):
            for north in qd.static(range(-1, 2)):
                first, end = neighbours(buckets, bucket, east, north)
                while True:
                    start = bounded(qd.select(first < count, first, first - count), 27)
                    for lane in range(lanes):
                        apart = _three(motions, start + lane, room) - place
                        if qd.static(counting):
                            most[lane] = most[lane] + qd.select(
                                (apart.norm_sqr() <= reach) & (first + lane < end), 1, 0
                            )
                        else:  # the bits of a positive float sort as it does
                            closing = (velocity - _three(motions, 3 * room + start + lane, room)).dot(apart)
                            rank = qd.select(apart.norm_sqr() <= reach, qd.bit_cast(closing, qd.i32), 0)
                            chosen[lane] = qd.select(rank > most[lane], start, chosen[lane])
                            most[lane] = qd.max(rank, most[lane])
                    first += lanes
                    if first >= end:
                        break
        if qd.static(counting):
            found[n] = most.sum() - 1
        else:
            partner = qd.select(most == most.max(), chosen + qd.Vector([k for k in qd.static(range(lanes))]), -1).max()
            found[n] = qd.select(most.max() > 0, qd.raw_mod(partner, count), -1)


@kernel
def _resolve(buckets: Buckets, restitution: float, coalesce: int, partners: Ints, particles: Array) -> None:
    for n in range(_alive(buckets)):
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
