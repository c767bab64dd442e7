"""Rays and distances against the triangles of a mesh from `bvh`, which starts at `root` in `meshes`."""

from seasmoke.device import Static, Vec3, dot, greater, lesser, qd
from seasmoke.numerics.tiles import bounded
from seasmoke.numerics.trees import FAR, RECORD, WIDTH, across, lanes, nearest, ranked

LEAF = 18 * WIDTH
"""Floats in a leaf: for each of its triangles a corner, two edges, and its corners' normals."""


@qd.func
def reciprocal(direction: Vec3) -> Vec3:
    return 1 / qd.select(abs(direction) < 1e-12, 1e-12, direction)


@qd.func
def slab(low: Vec3, high: Vec3, origin: Vec3, inverse: Vec3) -> Static:
    """Where a ray enters a box and where it leaves. It misses if it leaves first."""
    a, b = (low - origin) * inverse, (high - origin) * inverse
    near, far = lesser(a, b), greater(a, b)
    return greater(greater(near.x, near.y), near.z), lesser(lesser(far.x, far.y), far.z)


@qd.func
def entry(low: Vec3, high: Vec3, origin: Vec3, inverse: Vec3) -> float:
    """How far a ray goes before it is in a box, or `FAR`."""
    enter, leave = slab(low, high, origin, inverse)
    return qd.select(qd.max(enter, 0.0) <= leave * 1.00001, qd.max(enter, 1e-30), FAR)


@qd.func
def _triangle(meshes: Static, first: int) -> Static:
    """Three vectors of one triangle."""
    return across(meshes, first), across(meshes, first + 3 * WIDTH), across(meshes, first + 6 * WIDTH)


@qd.func
def _least(meshes: Static, root: int, leaf: int, measure: Static, arguments: Static) -> Static:
    """The least `measure(corner, edge, edge, *arguments)` in a leaf, and where in `meshes` that triangle is."""
    first = bounded(root + RECORD * (1 + qd.max(int(meshes[root]) >> 2, 1)) + LEAF * leaf, 30)
    distances = qd.Vector.zero(qd.f32, WIDTH)
    for lane in range(lanes(meshes, root)):
        corner, one, other = _triangle(meshes, first + lane)
        distances[lane] = measure(corner, one, other, *arguments)
    best = qd.Vector([ranked(distances[lane], lane) for lane in qd.static(range(WIDTH))]).min() & (WIDTH - 1)
    return distances[best], first + best


@qd.func
def _crossing(corner: Vec3, first: Vec3, second: Vec3, origin: Vec3, direction: Vec3) -> Vec3:
    """The shares of a triangle's two edges at which a ray meets its plane, and the distance (Möller and Trumbore)."""
    p, q = direction.cross(second), (origin - corner).cross(first)
    volume = dot(first, p)
    scale = qd.select(abs(volume) > 1e-30, 1.0, 0.0) / qd.select(abs(volume) > 1e-30, volume, 1.0)
    return scale * Vec3(dot(origin - corner, p), dot(direction, q), dot(second, q))


@qd.func
def _ray_to_triangle(corner: Vec3, first: Vec3, second: Vec3, origin: Vec3, direction: Vec3) -> float:
    u, v, distance = _crossing(corner, first, second, origin, direction)
    return qd.select((qd.min(u, v, 1 - u - v) > -1e-5) & (distance > 0), distance, FAR)


@qd.func
def _ray_to_box(low: Vec3, high: Vec3, meshes: Static, root: int, origin: Vec3, way: Vec3, inverse: Vec3) -> float:
    return entry(low, high, origin, inverse)


@qd.func
def _ray_to_leaf(leaf: int, far: float, meshes: Static, root: int, origin: Vec3, way: Vec3, inverse: Vec3) -> Static:
    return _least(meshes, root, leaf, _ray_to_triangle, (origin, way))


@qd.func
def trace_mesh(meshes: Static, root: int, origin: Vec3, direction: Vec3, far: float) -> Static:
    """The distance to the nearest triangle, or `far`, and that triangle."""
    inverse = reciprocal(direction)
    distance, _, triangle = nearest(
        meshes, root, far, _ray_to_box, _ray_to_leaf, (meshes, root, origin, direction, inverse)
    )
    return distance, triangle


@qd.func
def smooth_normal(meshes: Static, triangle: int, origin: Vec3, direction: Vec3) -> Vec3:
    """Where a ray meets a triangle."""
    corner, first, second = _triangle(meshes, triangle)
    u, v, _ = _crossing(corner, first, second, origin, direction)
    one, two, three = _triangle(meshes, triangle + 9 * WIDTH)
    return (1 - u - v) * one + u * two + v * three


@qd.func
def _to_edge(point: Vec3, edge: Vec3) -> float:
    return (point - edge * qd.math.clamp(dot(point, edge) / qd.max(dot(edge, edge), 1e-30), 0, 1)).norm_sqr()


@qd.func
def _point_to_triangle(corner: Vec3, first: Vec3, second: Vec3, place: Vec3) -> float:
    """Squared."""
    point, normal = place - corner, first.cross(second)
    area = dot(normal, normal)
    u, v = dot(point.cross(second), normal), dot(first.cross(point), normal)
    to_rim = qd.min(_to_edge(point, first), _to_edge(point, second), _to_edge(point - first, second - first))
    return qd.select(qd.min(u, v, area - u - v) > 0, dot(point, normal) ** 2 / qd.max(area, 1e-37), to_rim)


@qd.func
def _point_to_box(low: Vec3, high: Vec3, meshes: Static, root: int, point: Vec3) -> float:
    return qd.min(qd.max(low - point, point - high, 0.0), 1e14).norm_sqr()


@qd.func
def _point_to_leaf(leaf: int, far: float, meshes: Static, root: int, point: Vec3) -> Static:
    return _least(meshes, root, leaf, _point_to_triangle, (point,))


@qd.func
def near_mesh(meshes: Static, root: int, point: Vec3, radius: float) -> int:
    """Whether any triangle comes within `radius` of the point."""
    reach = 1.000001 * radius**2 + 1e-30
    return nearest(meshes, root, reach, _point_to_box, _point_to_leaf, (meshes, root, point))[1] >= 0
