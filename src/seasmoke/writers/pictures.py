"""Pictures to MP4, GIF, PNG and EXR files."""

import io
from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

Rgb = NDArray[np.uint8]
MAX_VIDEO_SIDE = 8192
MAX_GIF_RATE = 50  # a GIF counts hundredths of a second, and players slow down any frame shorter than two


def write_png(path: Path | BinaryIO, rgb: Rgb) -> None:
    from PIL import Image

    Image.fromarray(rgb).save(path, "PNG", compress_level=3)


def write_mp4(path: Path, frames: Iterable[Rgb], size: tuple[int, int], fps: float) -> None:
    """H.264 in yuv420p, which plays everywhere. An odd side gets its last row or column twice."""
    import av
    from av.video.reformatter import ColorRange, Colorspace

    with av.open(str(path), "w", "mp4", options={"movflags": "+faststart"}) as file:
        stream = file.add_stream(
            "libx264", Fraction(float(fps)).limit_denominator(1001), options={"crf": "17", "preset": "fast"}
        )
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = size[0] + size[0] % 2, size[1] + size[1] % 2, "yuv420p"
        codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range = 1, 1, 13, 1  # BT.709, sRGB curve
        for rgb in frames:
            frame = av.VideoFrame.from_ndarray(
                np.pad(rgb, [(0, size[1] % 2), (0, size[0] % 2), (0, 0)], "edge"), "rgb24"
            )
            yuv = frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)
            file.mux(stream.encode(yuv))
        file.mux(stream.encode())


def write_gif(path: Path, frames: Iterable[Rgb], fps: float) -> None:
    """A GIF that repeats. Each frame has its own palette, and ends on the hundredth of a second nearest its time."""
    from PIL import GifImagePlugin, Image

    with path.open("wb") as file:
        for n, rgb in enumerate(frames):
            image = Image.fromarray(rgb)
            image = image.quantize(palette=image.quantize(256, Image.Quantize.MEDIANCUT))
            if n == 0:
                file.writelines(GifImagePlugin.getheader(image.copy(), info={"loop": 0})[0])
            duration = 10 * (round(100 * (n + 1) / fps) - round(100 * n / fps))
            file.writelines(GifImagePlugin.getdata(image, duration=duration, include_color_table=True))
        file.write(b";")


def write_deep_png(path: Path, rgb: NDArray[np.floating]) -> None:
    """Values from 0 to 1, in 16 bits. Pillow writes only grey so."""
    import av

    codec = av.CodecContext.create("png", "w")
    assert isinstance(codec, av.VideoCodecContext)
    codec.height, codec.width, codec.pix_fmt = *rgb.shape[:2], "rgb48be"
    frame = av.VideoFrame.from_ndarray(np.rint(np.clip(rgb, 0, 1) * 65_535).astype(np.uint16), "rgb48be")
    path.write_bytes(b"".join(map(bytes, [*codec.encode(frame), *codec.encode(None)])))


def write_exr(path: Path, channels: Mapping[str, NDArray[Any]], fps: float) -> None:
    import OpenEXR

    rate = Fraction(float(fps)).limit_denominator(1001)
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage, "framesPerSecond": rate}
    # Through memory, as OpenEXR reports neither a full disk nor every path that it cannot open.
    OpenEXR.File(header, {name: np.ascontiguousarray(values) for name, values in channels.items()}).write(
        data := io.BytesIO()
    )
    path.write_bytes(data.getvalue())


def encoded(linear: NDArray[np.floating]) -> Rgb:
    """Linear light from 0 to 1, as sRGB."""
    light = np.clip(linear, 0, 1)
    return levels(np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light))


def levels(shares: NDArray[np.floating]) -> Rgb:
    return np.asarray(np.rint(255 * np.clip(shares, 0, 1)), np.uint8)
