"""The inverse Fourier transform of real fields: SciPy's on the CPU, and Stockham's in one kernel on a GPU."""

import math

from seasmoke.device import Array, Static, Vec2, cpu_threads, kernel, on_cpu, qd, read, zeros


class InverseFft:
    """Transforms `count` fields of `side`² samples, where `side` is a power of two, with no scaling.

    `spectra` is indexed by field, by the wave number along x, wrapped, and by the first `columns` wave numbers along y.
    The columns for negative wave numbers are taken to be their conjugates, and the rest to be zero.
    """

    def __init__(self, count: int, side: int, columns: int, own_kernel: bool = False) -> None:
        self._side, self._scipy = side, on_cpu() and not own_kernel
        self.spectra = zeros((count, side, side // 2 + 1 if self._scipy else columns), Vec2)
        self._columns = columns
        if not self._scipy:
            self._work, self._fields = zeros((2, count, side, side), Vec2), zeros(count * side**2)

    def __call__(self) -> Array:
        """The fields, flat in the order field, x, y. Write the same elements of `spectra` before every call."""
        if not self._scipy:
            _stockham(self._side, self.spectra, self._work, self._fields)
            return self._fields
        from scipy import fft

        spectra = read(self.spectra).view("complex64")[..., 0]
        held = spectra[..., : self._columns]
        along_x = fft.ifft(held, axis=1, norm="forward", overwrite_x=True, workers=cpu_threads())
        if along_x.ctypes.data != held.ctypes.data:
            held[...] = along_x
        fields = fft.irfft(spectra, axis=2, norm="forward", workers=cpu_threads()).ravel()
        held[...] = 0
        return fields


@qd.func
def turned(value: Static, angle: float) -> Static:
    """A complex number times exp(i angle)."""
    cosine, sine = qd.cos(angle), qd.sin(angle)
    return qd.Vector([value.x * cosine - value.y * sine, value.x * sine + value.y * cosine])


@qd.func
def _butterfly(inputs: Static, j: int, span: Static, radix: Static) -> Static:
    """Joins `radix` transforms of length `span`. Returns outputs that lie `span` apart, and the first's index."""
    within = j & (span - 1)
    a, b = inputs[0, :], turned(inputs[1, :], 2 * math.pi / (radix * span) * within)
    outputs = qd.Matrix.zero(qd.f32, radix, 2)
    if qd.static(radix == 2):
        outputs[0, :], outputs[1, :] = a + b, a - b
    else:
        c, d = turned(inputs[2, :], math.pi / span * within), turned(inputs[3, :], 1.5 * math.pi / span * within)
        quarter = qd.Vector([d.y - b.y, b.x - d.x])
        outputs[0, :], outputs[1, :] = a + c + b + d, a - c + quarter
        outputs[2, :], outputs[3, :] = a + c - b - d, a - c - quarter
    return outputs, (j - within) * radix + within


def _passes(side: int) -> list[tuple[int, int, int]]:
    """Each pass's number, the length of the transforms that it starts from, and its radix."""
    return [(n, 4**n, min(4, side // 4**n)) for n in range(side.bit_length() // 2)]


@kernel
def _stockham(side: Static, spectra: Array, work: Array, fields: Array) -> None:
    """Along x for the columns that hold anything, then along y. The two halves of `work` take turns."""
    last = qd.static(len(_passes(side)) - 1)
    for n, span, radix in qd.static(_passes(side)):
        for field, j, column in qd.ndrange(spectra.shape[0], side // radix, spectra.shape[2]):
            inputs = qd.Matrix.zero(qd.f32, radix, 2)
            for r in qd.static(range(radix)):
                if qd.static(n == 0):
                    inputs[r, :] = spectra[field, j + r * (side // radix), column] * qd.select(column > 0, 2.0, 1.0)
                else:
                    inputs[r, :] = work[(n + 1) % 2, field, j + r * (side // radix), column]
            outputs, first = _butterfly(inputs, j, span, radix)
            for r in qd.static(range(radix)):
                work[n % 2, field, first + r * span, column] = outputs[r, :]
    for n, span, radix in qd.static(_passes(side)):
        for field, x, j in qd.ndrange(spectra.shape[0], side, side // radix):
            inputs = qd.Matrix.zero(qd.f32, radix, 2)
            for r in qd.static(range(radix)):
                if n > 0 or j + r * (side // radix) < spectra.shape[2]:
                    inputs[r, :] = work[(last + n) % 2, field, x, j + r * (side // radix)]
            outputs, first = _butterfly(inputs, j, span, radix)
            for r in qd.static(range(radix)):
                if qd.static(n == last):
                    fields[(field * side + x) * side + first + r * span] = outputs[r, 0]
                else:
                    work[(last + n + 1) % 2, field, x, first + r * span] = outputs[r, :]
