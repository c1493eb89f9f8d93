"""Many points as one image, in which overlapping colours blend instead of hiding each other."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import inline_kernel, kernel


@inline_kernel
def _add_ink(sums: NDArray, at: int, inks: NDArray, source: int, share: np.float32) -> None:
    """All is read before anything is written, which makes one vector instruction of each."""
    a, b, c, d = np.uint64(at), np.uint64(at + 1), np.uint64(at + 2), np.uint64(at + 3)
    red = sums[a] + share * inks[np.uint64(source)]
    green = sums[b] + share * inks[np.uint64(source + 1)]
    blue = sums[c] + share * inks[np.uint64(source + 2)]
    weight = sums[d] + share * inks[np.uint64(source + 3)]
    sums[a], sums[b], sums[c], sums[d] = red, green, blue, weight


@kernel
def _add_points(
    points: NDArray, codes: NDArray, inks: NDArray, frame: NDArray, stamp: NDArray, sums: NDArray
) -> None:
    side, pitch = len(stamp), sums.shape[1]
    height, width = sums.shape[0] - side + 1, pitch - side + 1
    left, x_scale, top, y_scale = frame[0], frame[1], frame[2], frame[3]
    flat, flat_inks, shares = sums.reshape(-1), inks.reshape(-1), stamp.reshape(-1)
    offsets = np.empty(len(shares), np.int64)
    for at in range(len(shares)):
        offsets[at] = 4 * (at // side * pitch + at % side)
    for i in range(len(points)):
        x, y = (points[i, 0] - left) * x_scale, (points[i, 1] - top) * y_scale
        if 0 <= x < width and 0 <= y < height:
            corner, ink = 4 * (int(y) * pitch + int(x)), 4 * (codes[i] + 1)
            for at in range(len(shares)):
                _add_ink(flat, corner + offsets[at], flat_inks, ink, shares[at])


@kernel
def _to_pixels(sums: NDArray, pixels: NDArray) -> None:
    for i in range(len(pixels)):
        weight = sums[4 * i + 3]
        # Premultiplied ARGB. One point is half opaque, and a crowd approaches solid.
        scale = np.float32(1) / (weight + np.float32(0.7))
        pixels[i] = (
            np.int32(np.float32(255) * weight * scale) << 24
            | np.int32(sums[4 * i] * scale) << 16
            | np.int32(sums[4 * i + 1] * scale) << 8
            | np.int32(sums[4 * i + 2] * scale)
        )


def points_image(
    points: NDArray,
    codes: NDArray,
    inks: NDArray,
    frame: tuple[float, float, float, float],
    size: tuple[int, int],
    radius: float,
) -> NDArray:
    """(height + 2r, width + 2r) premultiplied ARGB, r being the radius rounded down.

    Point i has the ink inks[codes[i] + 1]: red, green and blue to 255, and a weight. The frame is
    the x of the left edge, pixels a unit of x, the y of the top edge, and pixels a unit of y.
    """
    reach = int(radius)
    offsets = np.arange(-reach, reach + 1)
    stamp = np.clip(radius + 0.5 - np.hypot(offsets, offsets[:, None]), 0, 1).astype(np.float32)
    weighted = np.c_[inks[:, :3] * inks[:, 3:], inks[:, 3]].astype(np.float32, order="C")
    sums = np.zeros((size[1] + 2 * reach, size[0] + 2 * reach, 4), np.float32)
    points, codes = points.view(), np.ascontiguousarray(codes, np.int32).view()
    points.flags.writeable = codes.flags.writeable = False  # or each kind would be compiled
    _add_points(points, codes, weighted, np.array(frame, float), stamp, sums)
    pixels = np.empty(sums.shape[:2], np.uint32)
    _to_pixels(sums.reshape(-1), pixels.reshape(-1))
    return pixels


def compile_image() -> None:
    """Called on a worker, so that the first drawing does not freeze the window."""
    points_image(np.zeros((1, 2)), np.zeros(1), np.ones((2, 4)), (0, 1, 0, 1), (1, 1), 1)
