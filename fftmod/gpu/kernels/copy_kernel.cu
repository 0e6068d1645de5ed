/* The general copy kernel: a strided copy that can also cast, crop, pad, roll, conjugate, scale,
 * multiply by a response, and repair or fill in Hermitian symmetry. copy.c embeds this text for
 * NVRTC, which has no headers.
 *
 * A thread reads element k and writes element k, so a copy may be in place. The exceptions are a
 * roll, and SYMMETRY_REPAIR with mirrored dimensions besides the halved one. */
#ifndef DEVICE_SOURCE
#define DEVICE_SOURCE(...) __VA_ARGS__
#include "copy_job.h"
#endif

// clang-format off
DEVICE_SOURCE(

typedef unsigned long long address;

template <typename Real> struct complex_of {
    Real re, im;
};

/* Where an index k, and its mirror image -k, lie in each array. */
struct position {
    address in, out, response, mirror_in, mirror_out, mirror_response;
    bool present, mirror_present; /* false in the padding */
    bool on_edge, is_own_mirror;
};

template <typename T> __device__ inline T read_at(address from, bool aligned)
{
    if (aligned) {
        return *(const T *)from;
    }
    T value;
    for (unsigned i = 0; i < sizeof(T); i++) {
        ((unsigned char *)&value)[i] = ((const unsigned char *)from)[i];
    }
    return value;
}

template <typename T> __device__ inline void write_at(address to, bool aligned, T value)
{
    if (aligned) {
        *(T *)to = value;
        return;
    }
    for (unsigned i = 0; i < sizeof(T); i++) {
        ((unsigned char *)to)[i] = ((const unsigned char *)&value)[i];
    }
}

__device__ inline float widen_half(unsigned bits)
{
    unsigned exponent = (bits >> 10) & 31, fraction = bits & 1023;
    union {
        unsigned bits;
        float value;
    } wide;
    wide.bits = (exponent == 31 ? 255 : exponent + (127 - 15)) << 23 | fraction << 13;
    float magnitude = exponent == 0 ? (float)fraction / (float)(1 << 24) : wide.value;
    return bits >> 15 ? -magnitude : magnitude;
}

/* Rounds once, to nearest and ties to even. A carry out of the fraction raises the exponent. */
__device__ inline unsigned short narrow_to_half(double value)
{
    union {
        double value;
        unsigned long long bits;
    } wide = {value};
    unsigned sign = (unsigned)(wide.bits >> 63) << 15;
    int exponent = (int)(wide.bits >> 52 & 2047) - 1023;
    if (exponent > 15 || exponent < -25) {
        return (unsigned short)(sign | (value != value ? 0x7e00 : exponent > 0 ? 0x7c00 : 0));
    }
    unsigned long long one = 1, digits = (wide.bits & ((one << 52) - 1)) | one << 52;
    int subnormal_by = exponent < -14 ? -14 - exponent : 0, dropped = 52 - 10 + subnormal_by;
    digits += (one << (dropped - 1)) - 1 + (digits >> dropped & 1);
    return (unsigned short)(sign | (((exponent + subnormal_by + 14) << 10) + (digits >> dropped)));
}

template <typename Real>
__device__ inline complex_of<Real> load(int element, address from, bool aligned)
{
    switch (element) {
    case ELEMENT_BOOL: return {(Real)(read_at<unsigned char>(from, true) != 0), 0};
    case ELEMENT_INT8: return {(Real)read_at<signed char>(from, true), 0};
    case ELEMENT_UINT8: return {(Real)read_at<unsigned char>(from, true), 0};
    case ELEMENT_INT16: return {(Real)read_at<short>(from, aligned), 0};
    case ELEMENT_UINT16: return {(Real)read_at<unsigned short>(from, aligned), 0};
    case ELEMENT_INT32: return {(Real)read_at<int>(from, aligned), 0};
    case ELEMENT_UINT32: return {(Real)read_at<unsigned>(from, aligned), 0};
    case ELEMENT_INT64: return {(Real)read_at<long long>(from, aligned), 0};
    case ELEMENT_UINT64: return {(Real)read_at<unsigned long long>(from, aligned), 0};
    case ELEMENT_HALF: return {(Real)widen_half(read_at<unsigned short>(from, aligned)), 0};
    case ELEMENT_FLOAT: return {(Real)read_at<float>(from, aligned), 0};
    case ELEMENT_DOUBLE: return {(Real)read_at<double>(from, aligned), 0};
    case ELEMENT_COMPLEX_FLOAT: {
        float2 z = read_at<float2>(from, aligned);
        return {(Real)z.x, (Real)z.y};
    }
    default: {
        double2 z = read_at<double2>(from, aligned);
        return {(Real)z.x, (Real)z.y};
    }
    }
}

template <typename Real>
__device__ inline void store(int element, address to, bool aligned, Real re, Real im)
{
    switch (element) {
    case ELEMENT_HALF: write_at(to, aligned, narrow_to_half(re)); break;
    case ELEMENT_FLOAT: write_at(to, aligned, (float)re); break;
    case ELEMENT_DOUBLE: write_at(to, aligned, (double)re); break;
    case ELEMENT_COMPLEX_FLOAT: write_at(to, aligned, float2{(float)re, (float)im}); break;
    default: write_at(to, aligned, double2{(double)re, (double)im}); break;
    }
}

/* Splits the index in the fastest remaining dimension off a flat one. */
template <typename Index> __device__ inline address take_index(Index &rest, address length, bool last)
{
    Index outer = last ? 0 : rest / (Index)length;
    address k = rest - outer * (Index)length;
    rest = outer;
    return k;
}

__device__ inline address first_of_thread()
{
    return (address)blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline address threads_in_grid()
{
    return (address)gridDim.x * blockDim.x;
}

/* Negative strides work because addresses wrap. */
template <typename Index> __device__ inline position locate(const copy_job &job, Index rest)
{
    position at = {job.in, job.out, job.response, job.in, job.out, job.response,
                   true, true, false, true};
    for (int d = 0; d < job.rank; d++) {
        const copy_dimension &dim = job.dims[d];
        address k = take_index(rest, dim.length, d + 1 == job.rank);
        at.in += k * dim.in_stride;
        at.response += k * dim.response_stride;
        address rolled = k + dim.roll;
        at.out += (rolled < dim.length ? rolled : rolled - dim.length) * dim.out_stride;
        at.present &= k < dim.in_length;
        if (job.symmetry != SYMMETRY_NONE) {
            address mirror = dim.period != 0 && k != 0 ? dim.period - k : k;
            at.mirror_in += mirror * dim.in_stride;
            at.mirror_out += mirror * dim.out_stride;
            at.mirror_response += mirror * dim.response_stride;
            at.mirror_present &= mirror < dim.in_length;
            at.is_own_mirror &= mirror == k;
            at.on_edge |= d == job.halved && mirror == k;
        }
    }
    return at;
}

template <typename Real>
__device__ inline complex_of<Real> fetch(const copy_job &job, address from, address response)
{
    complex_of<Real> z = load<Real>(job.in_element, from, job.in_aligned);
    if (job.response_parts == 0) {
        return z;
    }
    const Real *parts = (const Real *)response;
    Real re = parts[0], im = job.response_parts == 2 ? parts[1] : 0;
    return {z.re * re - z.im * im, z.re * im + z.im * re};
}

template <typename Real> __device__ inline void copy_one(const copy_job &job, const position &at)
{
    complex_of<Real> z = {0, 0};
    if (at.present) {
        z = fetch<Real>(job, at.in, at.response);
    }
    if (at.on_edge && at.is_own_mirror) {
        z.im = 0; /* even if it is NaN, as in NumPy */
    } else if (at.on_edge && job.symmetry == SYMMETRY_REPAIR) {
        complex_of<Real> mirror = {0, 0};
        if (at.mirror_present) {
            mirror = fetch<Real>(job, at.mirror_in, at.mirror_response);
        }
        z.re = z.re / 2 + mirror.re / 2;
        z.im = z.im / 2 - mirror.im / 2;
    }
    Real scale = (Real)job.scale;
    Real re = z.re * scale, im = (job.conjugate ? -z.im : z.im) * scale;
    store(job.out_element, at.out, job.out_aligned, re, im);
    if (job.symmetry == SYMMETRY_FILL && !at.on_edge) {
        store(job.out_element, at.mirror_out, job.out_aligned, re, -im);
    }
}

template <typename Word> __device__ inline void move_as(const position &at)
{
    Word word = {};
    if (at.present) {
        word = *(const Word *)at.in;
    }
    *(Word *)at.out = word;
}

template <typename Real> __device__ inline void visit(const copy_job &job, const position &at)
{
    switch (job.word_size) {
    case 0: copy_one<Real>(job, at); break;
    case 1: move_as<unsigned char>(at); break;
    case 2: move_as<unsigned short>(at); break;
    case 4: move_as<unsigned>(at); break;
    case 8: move_as<unsigned long long>(at); break;
    default: move_as<uint4>(at); break;
    }
}

template <typename Real> __device__ inline void copy_all(const copy_job &job)
{
    /* A GPU divides 32-bit integers with far fewer instructions than 64-bit ones. */
    bool narrow = job.count >> 32 == 0;
    for (address i = first_of_thread(); i < job.count; i += threads_in_grid()) {
        visit<Real>(job, narrow ? locate(job, (unsigned)i) : locate(job, i));
    }
}

extern "C" __global__ void copy_float(const copy_job job)
{
    copy_all<float>(job);
}

extern "C" __global__ void copy_double(const copy_job job)
{
    copy_all<double>(job);
}

)
// clang-format on
