"""Resampling: lay the weights end to end, drop ordered points on them, and note whose stretch each point hits.

Walking along weights and points together takes a branch that the processor cannot predict. These loops instead
count the points below each running sum, write "the next particle starts here" at that count, and fill the gaps.

`weights` are finite, not negative, and end in a positive one, which takes whatever rounding leaves over.
`out` comes filled with zeros.
"""

from libc.stdint cimport int32_t

from ibayes._kernels.simd cimport cloned

cdef enum:
    LANES = 16
    LOOK_AHEAD = 4

PADDING = LOOK_AHEAD

ctypedef fused index:
    Py_ssize_t
    int32_t


cdef cloned add_up(const double* weights, Py_ssize_t n, double* total) noexcept nogil:
    cdef double[LANES] sums
    cdef double[LANES] lows
    cdef Py_ssize_t block, lane, i
    cdef double weight
    for lane in range(LANES):
        sums[lane] = 0
        lows[lane] = 0
    for block in range(n // LANES):
        for lane in range(LANES):
            weight = weights[block * LANES + lane]
            sums[lane] += weight
            lows[lane] = weight if weight < lows[lane] else lows[lane]
    for i in range(n - n % LANES, n):
        sums[0] += weights[i]
        lows[0] = weights[i] if weights[i] < lows[0] else lows[0]
    for lane in range(LANES):
        if lows[lane] < 0:
            total[0] = -1
            return
        total[0] += sums[lane]


def survey(const double[::1] weights):
    """The sum (-1 if a weight is negative), and the length without trailing zeros."""
    cdef double total = 0
    cdef Py_ssize_t n = weights.shape[0]
    with nogil:
        add_up(&weights[0], n, &total)
        while n > 0 and weights[n - 1] == 0:
            n -= 1
    return total, n


cdef inline void fill_gaps(index* marks, Py_ssize_t n) noexcept nogil:
    """Running maximum."""
    cdef index highest = 0
    cdef Py_ssize_t j
    for j in range(n):
        highest = marks[j] if marks[j] > highest else highest
        marks[j] = highest


def systematic(const double[::1] weights, double total, double offset, Py_ssize_t[::1] out):
    """Evenly spaced points, the first `offset` (in [0, 1)) of a spacing before the end of its stratum."""
    cdef Py_ssize_t i, below, size = out.shape[0]
    cdef double running = 0, scale = size / total
    with nogil:
        for i in range(weights.shape[0] - 1):
            running += weights[i]
            below = <Py_ssize_t>(running * scale + offset)
            if below >= size:
                break
            out[below] = i + 1
        fill_gaps(&out[0], size)


def stratified(const double[::1] weights, double total, const double[::1] offsets, Py_ssize_t[::1] out):
    """One point in each stratum j, at j + offsets[j]."""
    cdef Py_ssize_t i, below, size = out.shape[0]
    cdef double position, running = 0, scale = size / total
    with nogil:
        for i in range(weights.shape[0] - 1):
            running += weights[i]
            position = running * scale
            below = <Py_ssize_t>position
            if below >= size:
                break
            below += offsets[below] < position - below
            if below >= size:
                break
            out[below] = i + 1
        fill_gaps(&out[0], size)


def multinomial(const double[::1] weights, double total, double[::1] gaps, int32_t[::1] guide, Py_ssize_t[::1] out):
    """Ordered uniform points, made from the first len(out) + 1 exponential `gaps`.

    `gaps` has len(out) + PADDING entries and is overwritten. `guide` is len(out) + 2 zeros of working space.
    """
    cdef Py_ssize_t i, j, start, below, size = out.shape[0]
    cdef double position, scale, density, running = 0, length = 0
    with nogil:
        add_up(&gaps[0], size + 1, &length)
        density = size / length
        # guide[b] becomes the number of points below b, on a scale where the points are 1 apart on average.
        for j in range(size):
            running += gaps[j]
            gaps[j] = running * density
            guide[<Py_ssize_t>gaps[j] + 1] = <int32_t>(j + 1)
        fill_gaps(&guide[0], size + 2)
        for j in range(LOOK_AHEAD):
            gaps[size + j] = size + 2  # beyond every position, so the search below stops

        running = 0
        scale = size / total
        for i in range(weights.shape[0] - 1):
            running += weights[i]
            position = running * scale
            start = below = guide[<Py_ssize_t>position]
            for j in range(LOOK_AHEAD):
                below += gaps[start + j] < position
            while gaps[below] < position:  # rare
                below += 1
            if below >= size:
                break
            out[below] = i + 1
        fill_gaps(&out[0], size)


def whole_copies(const double[::1] weights, double total, double[::1] remainders, Py_ssize_t[::1] out):
    """Start `out` with the whole part of each particle's expected count; return how many entries that fills."""
    cdef Py_ssize_t i, copies, filled = 0, size = out.shape[0]
    cdef double expected, scale = size / total
    with nogil:
        for i in range(weights.shape[0]):
            expected = weights[i] * scale
            copies = <Py_ssize_t>(expected + 1e-9)  # n * (1 / n) may round to just under 1
            remainders[i] = expected - copies if expected > copies else 0
            if filled < size:
                out[filled] = i
            filled += copies
        if filled < size:
            out[filled] = 0
        else:
            filled = size
        fill_gaps(&out[0], filled)
    return filled
