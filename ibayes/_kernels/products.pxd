"""Inner products of reference jets with a tile of an image's jets. Call `multiply` from a cloned function."""

from ibayes._kernels.simd cimport floats_out, has_avx512


cdef enum:
    TILE = 128  # pixels whose jets stay in the cache
    # A group of jets shares one pass over a block of pixels, and all its sums stay in registers.
    GROUP = 5  # 5 jets by 64 pixels take 20 of AVX-512's 32 registers
    WIDE = 64
    NARROW = 32  # 3 jets by 32 pixels take 12 of AVX2's 16, or 24 of Arm's 32


cdef inline void multiply_group(
    const float* tile, const float* jets, Py_ssize_t depth, Py_ssize_t n_jets, Py_ssize_t width, floats_out out,
    Py_ssize_t out_step,
) noexcept nogil:
    """A few jets, a block at a time. `n_jets` and `width` are constants at each call, so the sums get registers."""
    cdef float[GROUP][WIDE] sums
    cdef Py_ssize_t block, j, k, x
    for block in range(TILE // width):
        for x in range(width):
            for j in range(n_jets):
                sums[j][x] = 0
        for k in range(depth):
            for x in range(width):
                for j in range(n_jets):
                    sums[j][x] += jets[j * depth + k] * tile[k * TILE + block * width + x]
        for j in range(n_jets):
            for x in range(width):
                out[j * out_step + block * width + x] = sums[j][x]


cdef inline void multiply_groups(
    const float* tile, const float* jets, Py_ssize_t depth, Py_ssize_t n_jets, Py_ssize_t width, float* out,
    Py_ssize_t out_step,
) noexcept nogil:
    cdef Py_ssize_t taken
    while n_jets > 0:
        taken = GROUP if width == WIDE and n_jets >= GROUP else 3 if n_jets >= 3 else n_jets
        if width == WIDE and taken == GROUP:
            multiply_group(tile, jets, depth, GROUP, width, out, out_step)
        elif taken == 3:
            multiply_group(tile, jets, depth, 3, width, out, out_step)
        elif taken == 2:
            multiply_group(tile, jets, depth, 2, width, out, out_step)
        else:
            multiply_group(tile, jets, depth, 1, width, out, out_step)
        jets += taken * depth
        out += taken * out_step
        n_jets -= taken


cdef inline void multiply(
    const float* tile, const float* jets, Py_ssize_t depth, Py_ssize_t n_jets, float* out, Py_ssize_t out_step
) noexcept nogil:
    """out[j, :TILE] = jets[j] @ tile, for a depth of at least 1."""
    if has_avx512():
        multiply_groups(tile, jets, depth, n_jets, WIDE, out, out_step)
    else:
        multiply_groups(tile, jets, depth, n_jets, NARROW, out, out_step)
