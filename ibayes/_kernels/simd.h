/* What Cython cannot say: compiler attributes and hints, and a float's bits. See simd.pxd. */
#ifndef IBAYES_SIMD_H
#define IBAYES_SIMD_H

#include <stdint.h>
#include <string.h>

/* Both optimisations would move blocked sums from registers to memory, the first at up to eight times the cost.
   `flatten` draws the callees in, so that they are compiled in the same way. */
#define IBAYES_KEEP_SUMS flatten, optimize("no-loop-unroll-and-jam,no-tree-loop-distribute-patterns")

/* One copy of a function each for AVX-512, AVX2 with FMA, and any x86-64; the loader picks one. That needs
   gcc 12 and glibc, so everything else gets the plain loop. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(IBAYES_NO_CLONES)
#define IBAYES_CLONED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), IBAYES_KEEP_SUMS))
#define ibayes_has_avx512() __builtin_cpu_supports("x86-64-v4")
#elif defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#define IBAYES_CLONED __attribute__((IBAYES_KEEP_SUMS))
#define ibayes_has_avx512() 0
#else
#define IBAYES_CLONED
#define ibayes_has_avx512() 0
#endif

/* The empty asm keeps gcc from dropping a loop that does nothing but prefetch. */
#if defined(__GNUC__)
#define ibayes_prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
#else
#define ibayes_prefetch(address) ((void)0)
#endif

typedef float *__restrict ibayes_floats_out;

static inline int32_t ibayes_float_bits(float value) { int32_t bits; memcpy(&bits, &value, 4); return bits; }
static inline float ibayes_bits_float(int32_t bits) { float value; memcpy(&value, &bits, 4); return value; }

#endif
