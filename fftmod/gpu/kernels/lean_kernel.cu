/* The lean copy kernel: the common copies, with the same result as copy_kernel.cu to the bit. It
 * casts, crops, pads, conjugates, scales and makes edge bins real, in up to three dimensions.
 *
 * The text is plain C, compiled once for each precision with `real` and LEAN_KERNEL defined; it
 * never names double. Every switch goes the same way in all threads of a block.
 *
 * A thread writes only the values that it has read, so a copy may be in place. */
#ifndef DEVICE_SOURCE
#include "copy_kernel.cu"
#include "lean_job.h"
typedef float real;
#endif

// clang-format off
DEVICE_SOURCE(

enum { LANES = PACKET_BYTES / sizeof(real) };

typedef union {
    uint4 whole;
    uint2 lower_half;
    unsigned words[4];
    float floats[4];
    real reals[LANES];
    long longs[2];
} packet;

/* Where a packet lies. */
typedef struct {
    size_t in, out;  /* offsets in bytes */
    unsigned column; /* the index of its first value in dims[0] */
    bool present;    /* false in the padding, and past the end */
} place;

__device__ __forceinline__ unsigned quotient(unsigned i, lean_dimension dim)
{
    return (__umulhi(i, dim.multiplier) + i) >> dim.shift;
}

__device__ __forceinline__ place find(const lean_dimension *dims, unsigned i, unsigned end)
{
    unsigned line = quotient(i, dims[0]), column = i - line * dims[0].length;
    unsigned plane = quotient(line, dims[1]), row = line - plane * dims[1].length;
    place at = {
        (size_t)column * dims[0].in_stride + (size_t)row * dims[1].in_stride +
            (size_t)plane * dims[2].in_stride,
        (size_t)column * dims[0].out_stride + (size_t)row * dims[1].out_stride +
            (size_t)plane * dims[2].out_stride,
        column,
        i < end && column < dims[0].in_length && row < dims[1].in_length &&
            plane < dims[2].in_length,
    };
    return at;
}

__device__ __forceinline__ packet take(const char *in, place at, int bytes)
{
    packet bits = {{0, 0, 0, 0}};
    if (at.present) {
        switch (bytes) {
        case 16: bits.whole = *(const uint4 *)(in + at.in); break;
        case 8: bits.lower_half = *(const uint2 *)(in + at.in); break;
        case 4: bits.words[0] = *(const unsigned *)(in + at.in); break;
        case 2: bits.words[0] = *(const unsigned short *)(in + at.in); break;
        default: bits.words[0] = *(const unsigned char *)(in + at.in); break;
        }
    }
    return bits;
}

/* With `bytes` a constant these are four loads in a row, none of which waits for another. */
__device__ __forceinline__ void take_all(const char *in, const place *at, int bytes, packet *taken)
{
    for (int p = 0; p < PACKETS_PER_THREAD; p++) {
        taken[p] = take(in, at[p], bytes);
    }
}

__device__ __forceinline__ real widen(packet bits, int scalar, int lane)
{
    unsigned byte = bits.words[0] >> 8 * lane & 255;
    unsigned pair = bits.words[lane / 2] >> 16 * (lane % 2) & 65535;
    switch (scalar) {
    case ELEMENT_BOOL: return (real)(byte != 0);
    case ELEMENT_INT8: return (real)(signed char)byte;
    case ELEMENT_UINT8: return (real)byte;
    case ELEMENT_INT16: return (real)(short)pair;
    case ELEMENT_UINT16: return (real)pair;
    case ELEMENT_INT32: return (real)(int)bits.words[lane];
    case ELEMENT_UINT32: return (real)bits.words[lane];
    case ELEMENT_HALF: return (real)widen_half(pair);
    case ELEMENT_FLOAT: return (real)bits.floats[lane];
    default: return LANES == 2 ? (real)bits.longs[lane % 2] : 0; /* ELEMENT_INT64 */
    }
}

/* In a dense copy a packet may run on into the next row, so `column` may be one past the last. */
__device__ __forceinline__ bool is_real_edge(const lean_job *job, unsigned column)
{
    return job->real_edges &&
           (column == 0 || column == job->last_edge || column == job->dims[0].length);
}

__device__ __forceinline__ void put(char *out, const lean_job *job, real scale, place at,
                                    packet taken, unsigned width)
{
    packet x = taken, y = {{0, 0, 0, 0}};
    if (job->in_scalar != (LANES == 2 ? ELEMENT_DOUBLE : ELEMENT_FLOAT)) {
        for (int lane = 0; lane < LANES; lane++) {
            x.reals[lane] = widen(taken, job->in_scalar, lane);
        }
    }
    if (job->out_parts == 2) {
        for (int k = 0; k < LANES / 2; k++) {
            real re = job->in_parts == 2 ? x.reals[2 * k] : x.reals[k];
            bool is_real = job->in_parts == 1 || is_real_edge(job, at.column + k);
            real im = is_real ? 0 : x.reals[2 * k + 1];
            y.reals[2 * k] = re * scale;
            y.reals[2 * k + 1] = (job->conjugate ? -im : im) * scale;
        }
    } else {
        for (int k = 0; k < LANES; k++) {
            y.reals[k] = (job->in_parts == 2 ? x.reals[2 * k % LANES] : x.reals[k]) * scale;
        }
    }
    if (LANES == 2 && job->out_scalar == ELEMENT_FLOAT) {
        float first = (float)y.reals[0], second = (float)y.reals[1];
        y.floats[0] = first;
        y.floats[1] = second;
    }
    out += at.out;
    switch (width * job->out_size) {
    case 16: *(uint4 *)out = y.whole; break;
    case 8: *(uint2 *)out = y.lower_half; break;
    default: *(unsigned *)out = y.words[0]; break;
    }
}

/* Neighbouring threads take neighbouring packets, and all four loads come before the first store. */
extern "C" __global__ void LEAN_KERNEL(const char *in, char *out, const lean_job job, real scale)
{
    unsigned width = job.width, end = job.body_end;
    unsigned start = job.body_start + blockIdx.x * blockDim.x * PACKETS_PER_THREAD * width;
    if (blockIdx.x >= job.body_blocks) {
        bool head = blockIdx.x == job.body_blocks;
        start = head ? 0 : job.body_end;
        end = head ? job.body_start : job.count;
        width = 1;
    }
    unsigned i = start + threadIdx.x * width, step = blockDim.x * width;
    if (i >= end) {
        return;
    }
    place at[PACKETS_PER_THREAD];
    for (int p = 0; p < PACKETS_PER_THREAD; p++) {
        at[p] = find(job.dims, i + p * step, end);
    }
    packet taken[PACKETS_PER_THREAD];
    switch (width * job.in_size) {
    case 16: take_all(in, at, 16, taken); break;
    case 8: take_all(in, at, 8, taken); break;
    case 4: take_all(in, at, 4, taken); break;
    case 2: take_all(in, at, 2, taken); break;
    default: take_all(in, at, 1, taken); break;
    }
    /* Constant indices keep both arrays in registers. */
    put(out, &job, scale, at[0], taken[0], width);
    if (i + step < end) {
        put(out, &job, scale, at[1], taken[1], width);
    }
    if (i + 2 * step < end) {
        put(out, &job, scale, at[2], taken[2], width);
    }
    if (i + 3 * step < end) {
        put(out, &job, scale, at[3], taken[3], width);
    }
}

)
// clang-format on
