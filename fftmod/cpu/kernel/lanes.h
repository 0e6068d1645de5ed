/* Moving one point between memory and registers, for any element type and any stride. */
#ifndef FFTMOD_CPU_KERNEL_LANES_H
#define FFTMOD_CPU_KERNEL_LANES_H

#include <math.h>

#include "cpu/kernel/vector.h"

#define NATIVE_TYPE real_type(PRECISION)

/* How many of the reals of `count` complex values fall in the first vector, and in the second. */
INLINE size_t in_first(size_t count)
{
    return smaller(2 * count, LANES);
}

INLINE size_t in_last(size_t count)
{
    return 2 * count - in_first(count);
}

/* `count` complex values of the kernel's own type: neighbours, if `gap` is the size of a vector. */
INLINE cvec load_halves(const char *address, ptrdiff_t gap, size_t count)
{
    return deinterleave((interleaved){load_some(address, in_first(count)),
                                      load_some(address + gap, in_last(count))});
}

INLINE void store_halves(char *address, ptrdiff_t gap, cvec value, size_t count)
{
    interleaved pairs = interleave(value);
    store_some(address, pairs.first, in_first(count));
    store_some(address + gap, pairs.last, in_last(count));
}

INLINE cvec load_columns(const char *address, size_t count)
{
    return load_halves(address, sizeof(vec), count);
}

INLINE void store_columns(char *address, cvec value, size_t count)
{
    store_halves(address, sizeof(vec), value, count);
}

/* LANES complex values in falling order, of which lane 0 is the one at `highest`. */
INLINE cvec load_falling_halves(const char *highest, ptrdiff_t gap)
{
    const char *last = highest + COMPLEX_BYTES - sizeof(vec);
    return deinterleave_falling((interleaved){load(last + gap), load(last)});
}

INLINE void store_falling_halves(char *highest, ptrdiff_t gap, cvec value)
{
    char *last = highest + COMPLEX_BYTES - sizeof(vec);
    interleaved pairs = interleave_falling(value);
    store(last + gap, pairs.first);
    store(last, pairs.last);
}

INLINE cvec load_falling(const char *highest)
{
    return load_falling_halves(highest, -(ptrdiff_t)sizeof(vec));
}

INLINE void store_falling(char *highest, cvec value)
{
    store_falling_halves(highest, -(ptrdiff_t)sizeof(vec), value);
}

INLINE float from_half(uint16_t bits)
{
    /* Multiplying by 2^112 moves the exponent's bias from 15 to 127, for subnormals too. */
    uint32_t magnitude = (uint32_t)(bits & 0x7fff) << 13;
    float value;
    memcpy(&value, &magnitude, sizeof value);
    value = (bits & 0x7c00) != 0x7c00 ? value * 0x1p112F : (bits & 0x3ff) != 0 ? NAN : INFINITY;
    return (bits & 0x8000) != 0 ? -value : value;
}

#define AS_IS(value) (value)
#define AS_TRUTH(value) ((value) != 0)

/* The first loop has a constant count and stride, so that the compiler vectorises it. */
#define CONVERT(type, meaning)                                                                     \
    if (count == LANES && stride == sizeof(type)) {                                                \
        for (size_t i = 0; i < LANES; i++) {                                                       \
            values[i] = (real)meaning(((const type *)address)[i]);                                 \
        }                                                                                          \
        return load((const char *)values);                                                         \
    }                                                                                              \
    for (size_t i = 0; i < LANES; i++) {                                                           \
        values[i] =                                                                                \
            i < count ? (real)meaning(*(const type *)(address + (ptrdiff_t)i * stride)) : 0;       \
    }                                                                                              \
    return load((const char *)values)

/* `count` scalars of any type, in memory order; the other lanes are zero. */
NOINLINE vec load_converted(fftmod_type type, const char *address, ptrdiff_t stride, size_t count)
{
    real values[LANES];
    switch (type) {
    case TYPE_BOOL:
        CONVERT(uint8_t, AS_TRUTH);
    case TYPE_INT8:
        CONVERT(int8_t, AS_IS);
    case TYPE_UINT8:
        CONVERT(uint8_t, AS_IS);
    case TYPE_INT16:
        CONVERT(int16_t, AS_IS);
    case TYPE_UINT16:
        CONVERT(uint16_t, AS_IS);
    case TYPE_INT32:
        CONVERT(int32_t, AS_IS);
    case TYPE_UINT32:
        CONVERT(uint32_t, AS_IS);
    case TYPE_INT64:
        CONVERT(int64_t, AS_IS);
    case TYPE_UINT64:
        CONVERT(uint64_t, AS_IS);
    case TYPE_HALF:
        CONVERT(uint16_t, from_half);
    case TYPE_FLOAT:
        CONVERT(float, AS_IS);
    default:
        CONVERT(real, AS_IS);
    }
}

INLINE real real_part(const value_format *format, const char *address)
{
    real parts[LANES];
    if (format->type == NATIVE_TYPE) {
        return *(const real *)address;
    }
    store((char *)parts, load_converted(format->type, address, 0, 1));
    return parts[0];
}

/* One part, real or imaginary, of `count` values. */
INLINE vec load_part(fftmod_type type, const char *address, ptrdiff_t stride, size_t count)
{
    bool plain = type == NATIVE_TYPE && stride == REAL_BYTES;
    return to_tile_order(plain ? load_some(address, count)
                               : load_converted(type, address, stride, count));
}

INLINE void store_part(char *address, ptrdiff_t stride, vec part, size_t count)
{
    part = to_memory_order(part);
    if (stride == REAL_BYTES) {
        store_some(address, part, count);
        return;
    }
    real values[LANES];
    store((char *)values, part);
    for (size_t i = 0; i < count; i++) {
        *(real *)(address + (ptrdiff_t)i * stride) = values[i];
    }
}

INLINE bool is_native_complex(const value_format *format)
{
    return format->type == NATIVE_TYPE && format->has_imaginary && format->imaginary == REAL_BYTES;
}

/* `count` values that lie `stride` apart. The format's limit is the caller's concern. */
INLINE cvec load_lanes(const value_format *format, const char *address, ptrdiff_t stride,
                       size_t count)
{
    if (!is_native_complex(format)) {
        ptrdiff_t part = format->imaginary;
        if (format->has_imaginary && stride == 2 * part && format->type != NATIVE_TYPE) {
            return deinterleave((interleaved){
                load_converted(format->type, address, part, in_first(count)),
                load_converted(format->type, address + LANES * part, part, in_last(count))});
        }
        cvec value = {.re = load_part(format->type, address, stride, count)};
        if (format->has_imaginary) {
            value.im = load_part(format->type, address + format->imaginary, stride, count);
        }
        return value;
    }
    if (stride == COMPLEX_BYTES) {
        return load_columns(address, count);
    }
    if (stride == -COMPLEX_BYTES && count == LANES) {
        return load_falling(address);
    }
    scalar values[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        values[i] = i < count ? *(const scalar *)(address + (ptrdiff_t)i * stride) : (scalar){0};
    }
    return load_columns((const char *)values, LANES);
}

INLINE void store_lanes(const value_format *format, char *address, ptrdiff_t stride, cvec value,
                        size_t count)
{
    if (!is_native_complex(format)) {
        store_part(address, stride, value.re, count);
        if (format->has_imaginary) {
            store_part(address + format->imaginary, stride, value.im, count);
        }
    } else if (stride == COMPLEX_BYTES) {
        store_columns(address, value, count);
    } else if (stride == -COMPLEX_BYTES && count == LANES) {
        store_falling(address, value);
    } else {
        scalar values[LANES];
        store_columns((char *)values, value, LANES);
        for (size_t i = 0; i < count; i++) {
            *(scalar *)(address + (ptrdiff_t)i * stride) = values[i];
        }
    }
}

#endif
