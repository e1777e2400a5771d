"""The Gabor transform as one-dimensional convolutions.

A round Gabor filter is a vertical filter times a horizontal one, and each of those has an even real part and an
odd imaginary part. So the only inner loop is `fold`, which applies an even and an odd filter at once. The
orientations theta and pi - theta differ in the sign of the horizontal odd part alone, and share all their folds.
"""

import numpy as np

from ibayes._kernels.simd cimport cloned, floats_out


cdef enum:
    LINE = 16  # floats in a cache line
    BLOCK = 32  # pixels whose sums stay in registers


cdef struct Layout:
    # A padded row holds `stride` runs: the columns 0, stride, 2 stride, ..., then 1, stride + 1, ..., and so on.
    # Every stride-th output then reads consecutive floats. A run has `margin` mirrored entries at each end.
    Py_ssize_t stride, margin, run, row, height, out_height, out_width, n_orientations


cdef inline Py_ssize_t round_up(Py_ssize_t value, Py_ssize_t step) noexcept nogil:
    return (value + step - 1) // step * step


cdef inline Py_ssize_t margin_for(Py_ssize_t radius, Py_ssize_t stride) noexcept nogil:
    return round_up((radius + stride - 1) // stride, LINE)


cdef inline Py_ssize_t mirror(Py_ssize_t index, Py_ssize_t size) noexcept nogil:
    """Reflect an index into range: d c b a | a b c d | d c b a."""
    if index < 0:
        index = -1 - index
    if index >= 2 * size:
        index %= 2 * size
    return index if index < size else 2 * size - 1 - index


cdef inline float* aligned(float* memory) noexcept nogil:
    return memory + (-(<size_t>memory // sizeof(float))) % LINE


cdef inline void fold(
    const float* source, const Py_ssize_t* offsets, const float* taps, Py_ssize_t n_taps,
    floats_out even, floats_out odd,
) noexcept nogil:
    """Convolve one block with an even and an odd filter. Offsets come as (before, after), taps as (even, odd)."""
    cdef float[BLOCK] even_sum, odd_sum
    cdef const float* before
    cdef const float* after
    cdef Py_ssize_t tap, x
    for x in range(BLOCK):
        even_sum[x] = 0
        odd_sum[x] = 0
    for tap in range(n_taps):
        before = source + offsets[2 * tap]
        after = source + offsets[2 * tap + 1]
        for x in range(BLOCK):
            even_sum[x] += taps[2 * tap] * (before[x] + after[x])
            odd_sum[x] += taps[2 * tap + 1] * (before[x] - after[x])
    for x in range(BLOCK):
        even[x] = even_sum[x]
        odd[x] = odd_sum[x]


cdef inline void combine(
    const float* parts, const float* blurred, float dc, float sign, Py_ssize_t count, floats_out out
) noexcept nogil:
    """Write (a + ib) * (c + sign is) - dc * blurred as complex numbers, from the blocks ac, as, bc and bs."""
    cdef Py_ssize_t x
    for x in range(count):
        out[2 * x] = parts[x] - sign * parts[3 * BLOCK + x] - dc * blurred[x]
        out[2 * x + 1] = parts[2 * BLOCK + x] + sign * parts[BLOCK + x]


cdef cloned filter_columns(
    const Layout* at, const float* padded, const Py_ssize_t* offsets, const float* taps, Py_ssize_t n_taps,
    float* rows,
) noexcept nogil:
    """The vertical pass for one output row: a real and an imaginary row for each orientation up to pi / 2."""
    cdef Py_ssize_t unused = at.margin - margin_for(n_taps - 1, at.stride)
    cdef Py_ssize_t run, block, x, k
    for run in range(at.stride):
        for block in range((at.run - 2 * unused) // BLOCK):
            x = run * at.run + unused + block * BLOCK
            for k in range(at.n_orientations // 2 + 1):
                fold(
                    padded + x, offsets, taps + 2 * k * n_taps, n_taps,
                    rows + 2 * k * at.row + x, rows + (2 * k + 1) * at.row + x,
                )


cdef cloned filter_rows(
    const Layout* at, const float* rows, const Py_ssize_t* offsets, const float* taps, const float* envelope,
    Py_ssize_t n_taps, const float* dc, float* out,
) noexcept nogil:
    """The horizontal pass for one output row, in every orientation."""
    cdef float[4 * BLOCK] parts
    cdef float[2 * BLOCK] blurred
    cdef Py_ssize_t plane = 2 * at.out_height * at.out_width
    cdef Py_ssize_t block, x, k, count, i
    cdef const float* real
    for block in range(round_up(at.out_width, BLOCK) // BLOCK):
        x = block * BLOCK
        count = min(<Py_ssize_t>BLOCK, at.out_width - x)
        # At theta = 0 the vertical filter is the bare envelope, which the DC term needs too.
        fold(rows + x, offsets, envelope, n_taps, blurred, &blurred[BLOCK])
        for i in range(2 * BLOCK, 4 * BLOCK):
            parts[i] = 0
        for k in range(at.n_orientations // 2 + 1):
            real = rows + 2 * k * at.row + x
            fold(real, offsets, taps + 2 * k * n_taps, n_taps, parts, &parts[BLOCK])
            if k > 0:
                fold(real + at.row, offsets, taps + 2 * k * n_taps, n_taps, &parts[2 * BLOCK], &parts[3 * BLOCK])
            combine(parts, blurred, dc[k], 1, count, out + k * plane + 2 * x)
            if 0 < 2 * k < at.n_orientations:
                combine(parts, blurred, dc[k], -1, count, out + (at.n_orientations - k) * plane + 2 * x)


cdef class PaddedImage:
    """An image less its mid-grey `level`, mirrored by `radius` pixels and laid out for every stride-th output."""

    cdef Layout at
    cdef Py_ssize_t radius
    cdef float[::1] memory

    def __cinit__(self, const float[:, ::1] image not None, float level, int radius, int stride):
        cdef Py_ssize_t width = image.shape[1], x, y
        if image.shape[0] < 1 or width < 1 or radius < 0 or stride < 1:
            raise ValueError("the image is empty, or the radius or stride is out of range")
        cdef Layout* at = &self.at
        self.radius, at.stride, at.height = radius, stride, image.shape[0]
        at.out_height, at.out_width = (at.height + stride - 1) // stride, (width + stride - 1) // stride
        at.margin = margin_for(radius, stride)
        at.run = round_up(at.out_width, BLOCK) + 2 * at.margin
        at.row = stride * at.run + LINE  # an odd number of lines, so that a column spreads over the cache's sets
        self.memory = np.empty(at.height * at.row + LINE, np.float32)
        cdef Py_ssize_t[::1] columns = np.empty(at.row, np.intp)
        cdef float* padded = aligned(&self.memory[0])
        with nogil:
            for x in range(at.row):
                columns[x] = mirror((x % at.run - at.margin) * stride + x // at.run, width)
            for y in range(at.height):
                for x in range(at.row):
                    padded[y * at.row + x] = image[y, columns[x]] - level

    def convolve(
        self, const float[:, :, :, ::1] taps not None, const float[::1] dc not None,
        float complex[:, :, ::1] out not None, Py_ssize_t first, Py_ssize_t last,
    ):
        """Fill the rows first to last - 1 of `out` (orientations, height, width) for one frequency.

        `taps` is (vertical or horizontal, orientation up to pi / 2, distance, even or odd), with the centre halved.
        """
        cdef Layout at = self.at
        at.n_orientations = out.shape[0]
        cdef Py_ssize_t n_folded = at.n_orientations // 2 + 1, n_taps = taps.shape[2], tap, y, shift, side
        if (
            (taps.shape[0], taps.shape[1], taps.shape[3], dc.shape[0]) != (2, n_folded, 2, n_folded)
            or (out.shape[1], out.shape[2]) != (at.out_height, at.out_width)
            or not (at.n_orientations > 0 and 0 < n_taps <= self.radius + 1 and 0 <= first <= last <= at.out_height)
        ):
            raise ValueError("the taps, the rows or the output do not fit the padded image")
        cdef float[::1] memory = np.empty(2 * n_folded * at.row + LINE, np.float32)
        cdef Py_ssize_t[:, ::1] offsets = np.empty((2, 2 * n_taps), np.intp)
        cdef float* rows = aligned(&memory[0])
        with nogil:
            for tap in range(n_taps):
                for side in range(2):
                    shift = at.margin * at.stride + (tap if side else -tap)
                    offsets[1, 2 * tap + side] = shift % at.stride * at.run + shift // at.stride
            for y in range(first, last):
                for tap in range(n_taps):
                    offsets[0, 2 * tap] = mirror(y * at.stride - tap, at.height) * at.row
                    offsets[0, 2 * tap + 1] = mirror(y * at.stride + tap, at.height) * at.row
                filter_columns(&at, aligned(&self.memory[0]), &offsets[0, 0], &taps[0, 0, 0, 0], n_taps, rows)
                filter_rows(
                    &at, rows, &offsets[1, 0], &taps[1, 0, 0, 0], &taps[0, 0, 0, 0], n_taps, &dc[0],
                    <float*>&out[0, y, 0],
                )
