"""The choice of device, and the vocabulary that kernels are written in."""

import atexit
import contextlib
import copy
import dataclasses
import functools
import inspect
import io
import os
import shutil
import tempfile
import textwrap
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seasmoke.caching import cache_folder, source_digest
from seasmoke.errors import SceneError

os.environ.setdefault("ENABLE_QUADRANTS_HEADER_PRINT", "0")  # standard output holds only results

# Each `qd.func` asks which module this frame is of, and `inspect` would search them all for it again: half a second.
inspect.modulesbyfile["<frozen importlib._bootstrap>"] = "importlib._bootstrap"

import quadrants as qd  # noqa: E402

# The compiler finds and tidies a function's source anew at every call of it: a seventh of its time.
with contextlib.suppress(AttributeError):  # another version may be laid out otherwise
    _reader = qd.lang._func_base
    _reader.get_source_info_and_src = functools.cache(_reader.get_source_info_and_src)
    _reader.textwrap = SimpleNamespace(**vars(textwrap) | {"fill": functools.cache(textwrap.fill)})

if TYPE_CHECKING:
    Floats: TypeAlias = Any
    Ints: TypeAlias = Any
    Array: TypeAlias = Any
    Vec3: TypeAlias = Any
    Int3: TypeAlias = Any
    Vec2: TypeAlias = Any
    Int2: TypeAlias = Any
    Vec4: TypeAlias = Any
    Static: TypeAlias = Any
else:
    Floats = qd.types.ndarray(qd.f32, 1)
    Ints = qd.types.ndarray(qd.i32, 1)
    Array = qd.types.ndarray()
    Vec3 = qd.types.vector(3, qd.f32)
    Int3 = qd.types.vector(3, qd.i32)
    Vec2 = qd.types.vector(2, qd.f32)
    Int2 = qd.types.vector(2, qd.i32)
    Vec4 = qd.types.vector(4, qd.f32)
    Static = qd.template()  # passed as it is when the kernel compiles: an array, a function, a tuple or an axis

# `auto` leaves Vulkan out: it may be a software driver, several times slower than the CPU back end.
_BACK_ENDS = {
    "auto": [qd.cuda, qd.metal, qd.amdgpu, qd.cpu],
    "cpu": [qd.cpu],
    "gpu": [qd.cuda, qd.metal, qd.amdgpu, qd.vulkan],
}
_LAUNCHING = threading.RLock()  # the compiler serves one thread at a time, and a viewer may have its own
_NUMBERS = (float, np.generic)
_orphaned = False  # whether this process has a runtime that another started


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    """A kernel that is cached on disk. It gets all of its data through its parameters."""
    compiled = qd.kernel(fastcache=True)(function)

    @functools.wraps(function)
    def launch(*arguments: Any) -> None:
        _check_process()
        with _LAUNCHING:
            compiled(*[_number(value) if isinstance(value, _NUMBERS) else value for value in arguments])

    return launch


class _Fleeting(float):
    """The compiler notes each launch by its arguments' addresses, until one of them goes. It cannot see a plain float
    go, so its notes would grow with every step."""


def _number(value: Any) -> object:
    """The compiler has a fast path for Python's numbers, but not for those of NumPy."""
    return _Fleeting(value) if isinstance(value, float | np.floating) else value.item()


@dataclasses.dataclass(frozen=True)
class Bundle:
    """Arrays that travel to a kernel as one argument. A copy drops the compiler's notes on the instance.

    Give a new one arrays of its own. The compiler knows a launch by its arguments' addresses for as long as their
    arrays live, and would take a new bundle at an old one's address to hold the old numbers.
    """

    @property
    def fields(self) -> list[Array]:
        return [getattr(self, field.name) for field in dataclasses.fields(self)]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return type(self)(*(copy.deepcopy(getattr(self, field.name), memo) for field in dataclasses.fields(self)))


def start(device: str = "auto") -> str:
    """Start the process's one runtime, or join the one that runs. Returns the back end's name."""
    if str(device) not in _BACK_ENDS:
        raise SceneError(f'"{device}" is not a device. Use "auto", "cpu" or "gpu".', "device")
    _check_process()
    # Kernels read module constants, which the compiler's cache cannot see. Its folder is keyed by our source instead.
    warnings.filterwarnings("ignore", message=r"\[PURE.VIOLATION\]")
    if qd.lang.impl.get_runtime()._prog is None:
        qd.set_logging_level(qd.ERROR)  # each absent driver would be announced
        arch = next(filter(qd.lang.misc.is_arch_supported, _BACK_ENDS[device]), None)
        if arch is None:
            raise SceneError('no GPU was found (CUDA, Metal, ROCm or Vulkan). Use "cpu" or "auto".', "device")
        settings = {"cpu_max_num_threads": _cores(), "offline_cache_file_path": _cache(), "log_level": qd.ERROR}
        settings["cfg_optimization"] = arch != qd.cpu  # LLVM does the same, and in far less time
        unset = {key: value for key, value in settings.items() if f"QD_{key.upper()}" not in os.environ}
        before = _thread_ids()
        with contextlib.redirect_stdout(io.StringIO()):
            qd.init(arch=arch, **unset)
        _spread(sorted(_thread_ids() - before))
    name = "cpu" if on_cpu() else qd.lang.impl.current_cfg().arch.name
    if device != "auto" and (device == "cpu") != on_cpu():
        raise SceneError(f'this process already runs on {name}. Use "auto", or start another process.', "device")
    return name


def _forked() -> None:
    global _orphaned
    _orphaned = qd.lang.impl.get_runtime()._prog is not None


def _check_process() -> None:
    if _orphaned:
        remedy = 'Start workers with multiprocessing\'s "spawn", or simulate only in them.'
        raise SceneError(f"this process was forked from one that had simulated, and lacks its threads. {remedy}")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forked)


def on_cpu() -> bool:
    return bool(qd.lang.impl.current_cfg().arch == qd.cpu)


def cpu_threads() -> int:
    return int(qd.lang.impl.current_cfg().cpu_max_num_threads)


def _cores() -> int:
    """The cores that this process may use. The compiler's pool would take all of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _thread_ids() -> set[int]:
    """Of those that are not Python's. Only Linux lists them."""
    pythons = [thread.native_id for thread in threading.enumerate()]
    return {int(path.name) for path in Path("/proc/self/task").glob("*") if int(path.name) not in pythons}


def _spread(started: list[int]) -> None:
    """Give each thread of the pool, which is started last, a core of its own.

    Left alone, Linux wakes them on one core and parts them only after milliseconds, by when most loops have ended.
    """
    if started and on_cpu() and cpu_threads() == _cores():
        for thread, core in zip(reversed(started), os.sched_getaffinity(0)):
            with contextlib.suppress(OSError):  # a sandbox may forbid it
                os.sched_setaffinity(thread, {core})


def _cache() -> str:
    """Where compiled kernels are kept: in the user's cache or, if that cannot be written, until the process ends."""
    folder = cache_folder() / source_digest()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        folder = Path(tempfile.mkdtemp(prefix="seasmoke-"))
        atexit.register(shutil.rmtree, folder)
        atexit.register(qd.reset)  # runs first, and writes the cache
    return str(folder)


def zeros(shape: int | tuple[int, ...], dtype: Any = qd.f32) -> Array:
    return qd.ndarray(dtype, shape)


def upload(values: NDArray[Any], vectors: bool = False) -> Array:
    """A device copy of `values`, in 32 bits. With `vectors`, the last axis becomes the elements' own."""
    host_type, dtype = (np.float32, qd.f32) if values.dtype.kind == "f" else (np.int32, qd.i32)
    if vectors:
        array = qd.ndarray(qd.types.vector(values.shape[-1], dtype), values.shape[:-1])
    else:
        array = qd.ndarray(dtype, values.shape)
    write(array, values.astype(host_type))
    return array


def read(array: Array) -> NDArray[Any]:
    """The array's values. On the CPU this is a view: copy what must outlive the next kernel."""
    values: NDArray[Any] = array.to_numpy(copy=not on_cpu())
    return values


def write(array: Array, values: NDArray[Any]) -> None:
    if on_cpu():
        read(array)[...] = values
    else:
        array.from_numpy(values)


def wait() -> None:
    """Return when every kernel that was launched has run."""
    if not on_cpu():
        qd.sync()


def vec3(values: ArrayLike) -> Vec3:
    """Host values as a kernel's `Vec3` argument."""
    return np.asarray(values, np.float32)


@qd.func
def lesser(a: Static, b: Static) -> Static:
    """`qd.min` in one instruction instead of three, as it makes no promise about NaN."""
    return qd.select(a < b, a, b)


@qd.func
def greater(a: Static, b: Static) -> Static:
    return qd.select(a > b, a, b)


@qd.func
def dot(a: Vec3, b: Vec3) -> float:
    """`a.dot(b)`, which takes five times as long to compile. It is for functions that many kernels call."""
    return a.x * b.x + a.y * b.y + a.z * b.z


@qd.func
def row(table: Static, n: int) -> Vec3:
    """A row of a host table of 3-vectors: the cheap way to hand a kernel many of them."""
    return Vec3(table[n, 0], table[n, 1], table[n, 2])
