"""Rays and distances against the triangles of a hierarchy from `bvh`, which starts at row `root` of `meshes`."""

from seasmoke.device import Static, Vec3, qd

FAR = 1e30


@qd.func
def reciprocal(direction: Vec3) -> Vec3:
    return 1 / qd.select(abs(direction) < 1e-12, 1e-12, direction)


@qd.func
def slab(low: Vec3, high: Vec3, origin: Vec3, inverse: Vec3) -> Static:
    """Where a ray enters a box and where it leaves. It misses if it leaves first."""
    a, b = (low - origin) * inverse, (high - origin) * inverse
    return qd.min(a, b).max(), qd.max(a, b).min()


@qd.func
def _leave(node: int, pending: int) -> Static:
    """The next node after this one's subtree, or 0. Each bit of `pending` is an ancestor's unvisited sibling."""
    while node > 0 and not pending & 1:
        node >>= 1
        pending >>= 1
    return qd.select(node > 0, node ^ 1, 0), pending & ~1


@qd.func
def trace_mesh(meshes: Static, root: int, origin: Vec3, direction: Vec3, far: float) -> Static:
    """The distance to the nearest triangle, or `far`, and the smooth normal there (Möller and Trumbore)."""
    leaves, each = int(meshes[root].x), int(meshes[root].y)
    inverse = reciprocal(direction)
    normal = Vec3(0.0)
    node, pending = 1, 0
    while node > 0:
        low = meshes[root + 2 * node]
        enter, leave = slab(low.xyz, meshes[root + 2 * node + 1].xyz, origin, inverse)
        crossed = qd.max(enter, 0.0) <= qd.min(leave * 1.00001, far)
        if crossed and node < leaves:
            along = qd.select(low.w == 0, direction.x, qd.select(low.w == 1, direction.y, direction.z))
            node, pending = 2 * node + qd.select(along < 0, 1, 0), 2 * pending + 1
        else:
            for n in range(qd.select(crossed, each, 0)):
                row = root + 4 * leaves + 3 * ((node - leaves) * each + n)
                offset, first, second = origin - meshes[row].xyz, meshes[row + 1].xyz, meshes[row + 2].xyz
                p, q = direction.cross(second), offset.cross(first)
                volume = first.dot(p)
                if abs(volume) > 1e-30:
                    u, v, distance = offset.dot(p) / volume, direction.dot(q) / volume, second.dot(q) / volume
                    if qd.min(u, v, 1 - u - v) > -1e-5 and 0 < distance < far:
                        far = distance
                        row += 3 * leaves * each
                        normal = (1 - u - v) * meshes[row].xyz + u * meshes[row + 1].xyz + v * meshes[row + 2].xyz
            node, pending = _leave(node, pending)
    return far, normal


@qd.func
def _to_edge(point: Vec3, edge: Vec3) -> float:
    return (point - edge * qd.math.clamp(point.dot(edge) / qd.max(edge.norm_sqr(), 1e-30), 0, 1)).norm_sqr()


@qd.func
def _to_triangle(point: Vec3, first: Vec3, second: Vec3) -> float:
    """The squared distance to the triangle with corners 0, `first` and `second`."""
    normal = first.cross(second)
    area = normal.norm_sqr()
    u, v = point.cross(second).dot(normal), first.cross(point).dot(normal)
    squared = qd.min(_to_edge(point, first), _to_edge(point, second), _to_edge(point - first, second - first))
    if qd.min(u, v, area - u - v) > 0:
        squared = point.dot(normal) ** 2 / area
    return squared


@qd.func
def near_mesh(meshes: Static, root: int, point: Vec3, radius: float) -> int:
    """Whether any triangle comes within `radius` of the point."""
    leaves, each = int(meshes[root].x), int(meshes[root].y)
    node, pending, found = 1, 0, 0
    while node > 0 and not found:
        gap = qd.max(meshes[root + 2 * node].xyz - point, point - meshes[root + 2 * node + 1].xyz, 0.0)
        close = gap.norm_sqr() <= radius**2
        if close and node < leaves:
            node, pending = 2 * node, 2 * pending + 1
        else:
            for n in range(qd.select(close, each, 0)):
                row = root + 4 * leaves + 3 * ((node - leaves) * each + n)
                if _to_triangle(point - meshes[row].xyz, meshes[row + 1].xyz, meshes[row + 2].xyz) <= radius**2:
                    found = 1
            node, pending = _leave(node, pending)
    return found
