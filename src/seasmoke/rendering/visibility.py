"""The visibility pass: which surface each pixel shows. Everything is relative to the camera."""

from seasmoke.device import Array, Static, Vec3, kernel, qd
from seasmoke.numerics.bodies import trace
from seasmoke.numerics.triangles import FAR
from seasmoke.rendering.daylight import AIR, PLACE
from seasmoke.rendering.screen import PLAIN, Screen, lasting, pixel, ray

_HORIZON = 1e6  # m; ground beyond it is sky


@qd.func
def first_surface(light: Static, bodies: Static, meshes: Static, origin: Vec3, direction: Vec3) -> Static:
    """The distance to it or `FAR`, what it is, and its normal toward the origin."""
    height, far = origin.z + light[PLACE, 2], FAR
    if light[AIR, 2] > 0 and height > 0 and direction.z * _HORIZON < -height:
        far = -height / direction.z
    distance, shows, normal = trace(bodies, meshes, origin, direction, far)
    if shows == 0 and far < FAR:
        shows = PLAIN
    return distance, shows, qd.select(normal.dot(direction) > 0, -normal, normal)


@kernel
def find_surfaces(still: int, rays: Array, light: Array, bodies: Array, meshes: Array, screen: Screen) -> None:
    """If all is `still` as in the last picture, only what the sea or the snow covered is found again."""
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        if not (still and lasting(screen.shows[y, x])):
            origin, direction, stretch = ray(rays, y, x)
            distance, shows, normal = first_surface(light, bodies, meshes, origin, direction)
            screen.depth[y, x], screen.shows[y, x], screen.normal[y, x] = distance / stretch, shows, normal
