"""Inner products of reference jets with a tile of an image's jets. Call `multiply` from a cloned function."""

from ibayes._kernels.simd cimport floats_out


cdef enum:
    BLOCK = 32  # pixels whose sums stay in registers
    TILE = 128  # pixels whose jets stay in the cache
    GROUP = 5  # the most jets that share one pass over a block


cdef inline void multiply_block(
    const float* block, const float* jets, Py_ssize_t depth, Py_ssize_t n_jets, floats_out out, Py_ssize_t out_step
) noexcept nogil:
    """Inner products of a few jets with a block. `n_jets` is a constant at each call, so the sums get registers."""
    cdef float[GROUP][BLOCK] sums
    cdef Py_ssize_t j, k, x
    for j in range(n_jets):
        for x in range(BLOCK):
            sums[j][x] = 0
    for k in range(depth):
        for x in range(BLOCK):
            for j in range(n_jets):
                sums[j][x] += jets[j * depth + k] * block[k * TILE + x]
    for j in range(n_jets):
        for x in range(BLOCK):
            out[j * out_step + x] = sums[j][x]


cdef inline void multiply(
    const float* tile, const float* jets, Py_ssize_t depth, Py_ssize_t n_jets, float* out, Py_ssize_t out_step
) noexcept nogil:
    """out[j, :TILE] = jets[j] @ tile."""
    cdef Py_ssize_t block, x, taken
    while n_jets > 0:
        taken = GROUP if n_jets >= GROUP else 3 if n_jets >= 3 else n_jets
        for block in range(TILE // BLOCK):
            x = block * BLOCK
            if taken == GROUP:
                multiply_block(tile + x, jets, depth, GROUP, out + x, out_step)
            elif taken == 3:
                multiply_block(tile + x, jets, depth, 3, out + x, out_step)
            elif taken == 2:
                multiply_block(tile + x, jets, depth, 2, out + x, out_step)
            else:
                multiply_block(tile + x, jets, depth, 1, out + x, out_step)
        jets += taken * depth
        out += taken * out_step
        n_jets -= taken
