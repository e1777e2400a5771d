/* What Cython cannot say: compiler attributes and hints, and a float's bits. See simd.pxd. */
#ifndef IBAYES_SIMD_H
#define IBAYES_SIMD_H

#include <stdint.h>
#include <string.h>

/* One copy of a function each for AVX-512, AVX2 with FMA, and any x86-64; the loader picks one. That needs
   gcc 12 and glibc, so everything else gets the plain loop. `flatten` draws the callees into each copy.
   Unroll-and-jam would move blocked sums from registers to memory, at up to eight times the cost. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(IBAYES_NO_CLONES)
#define IBAYES_CLONED __attribute__(( \
    target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten, optimize("no-loop-unroll-and-jam")))
#elif defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#define IBAYES_CLONED __attribute__((flatten, optimize("no-loop-unroll-and-jam")))
#else
#define IBAYES_CLONED
#endif

#if defined(__GNUC__)
#define ibayes_prefetch_for_write(address) __builtin_prefetch(address, 1)
#else
#define ibayes_prefetch_for_write(address) ((void)0)
#endif

typedef float *__restrict ibayes_floats_out;

static inline int32_t ibayes_float_bits(float value) { int32_t bits; memcpy(&bits, &value, 4); return bits; }
static inline float ibayes_bits_float(int32_t bits) { float value; memcpy(&value, &bits, 4); return value; }

#endif
