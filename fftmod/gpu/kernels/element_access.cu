/* What the general kernels share: elements of any type at any address, and a walk over indices.
 * Devices are little-endian. */
// clang-format off
DEVICE_SOURCE(

typedef struct {
    real re, im;
} complex_value;

typedef union {
    uint64_t parts[2];
    uint4 whole;
} binary64_pair;

/* Of 2, 4 or 8 bytes. */
DEVICE_FUNCTION uint64_t read_bits(GLOBAL const char *from, int bytes, bool aligned)
{
    if (aligned) {
        return bytes == 2   ? *(GLOBAL const unsigned short *)from
               : bytes == 4 ? *(GLOBAL const unsigned *)from
                            : *(GLOBAL const uint64_t *)from;
    }
    uint64_t bits = 0;
    for (int i = 0; i < bytes; i++) {
        bits |= (uint64_t)(unsigned char)from[i] << 8 * i;
    }
    return bits;
}

DEVICE_FUNCTION void write_bits(GLOBAL char *to, int bytes, bool aligned, uint64_t bits)
{
    if (!aligned) {
        for (int i = 0; i < bytes; i++) {
            to[i] = (char)(bits >> 8 * i);
        }
    } else if (bytes == 2) {
        *(GLOBAL unsigned short *)to = (unsigned short)bits;
    } else if (bytes == 4) {
        *(GLOBAL unsigned *)to = (unsigned)bits;
    } else {
        *(GLOBAL uint64_t *)to = bits;
    }
}

DEVICE_FUNCTION real load_real(int element, GLOBAL const char *from, bool aligned)
{
    switch (element) {
    case ELEMENT_BOOL: return (real)(*from != 0);
    case ELEMENT_INT8: return (real)(signed char)*from;
    case ELEMENT_UINT8: return (real)(unsigned char)*from;
    case ELEMENT_INT16: return (real)(short)read_bits(from, 2, aligned);
    case ELEMENT_UINT16: return (real)(unsigned short)read_bits(from, 2, aligned);
    case ELEMENT_INT32: return (real)(int)read_bits(from, 4, aligned);
    case ELEMENT_UINT32: return (real)(unsigned)read_bits(from, 4, aligned);
    case ELEMENT_INT64: return (real)(int64_t)read_bits(from, 8, aligned);
    case ELEMENT_UINT64: return (real)read_bits(from, 8, aligned);
    case ELEMENT_HALF: return (real)widen_half((unsigned)read_bits(from, 2, aligned));
    case ELEMENT_FLOAT: return (real)float_from_bits((unsigned)read_bits(from, 4, aligned));
    default: return real_from_binary64(read_bits(from, 8, aligned));
    }
}

DEVICE_FUNCTION void store_real(int element, GLOBAL char *to, bool aligned, real value)
{
    if (element == ELEMENT_HALF) {
        write_bits(to, 2, aligned, narrow_binary64(real_to_binary64(value), 5, 10));
    } else if (element == ELEMENT_FLOAT) {
        write_bits(to, 4, aligned, float_to_bits((float)value));
    } else {
        write_bits(to, 8, aligned, real_to_binary64(value));
    }
}

DEVICE_FUNCTION complex_value load_complex(int element, GLOBAL const char *from, bool aligned)
{
    complex_value z = {0, 0};
    if (element == ELEMENT_COMPLEX_FLOAT) {
        uint64_t bits = read_bits(from, 8, aligned);
        z.re = (real)float_from_bits((unsigned)bits);
        z.im = (real)float_from_bits((unsigned)(bits >> 32));
    } else if (element == ELEMENT_COMPLEX_DOUBLE) {
        binary64_pair pair;
        if (aligned) {
            pair.whole = *(GLOBAL const uint4 *)from;
        } else {
            pair.parts[0] = read_bits(from, 8, false);
            pair.parts[1] = read_bits(from + 8, 8, false);
        }
        z.re = real_from_binary64(pair.parts[0]);
        z.im = real_from_binary64(pair.parts[1]);
    } else {
        z.re = load_real(element, from, aligned);
    }
    return z;
}

/* A real element takes the real part. */
DEVICE_FUNCTION void store_complex(int element, GLOBAL char *to, bool aligned, complex_value z)
{
    if (element == ELEMENT_COMPLEX_FLOAT) {
        uint64_t im = float_to_bits((float)z.im);
        write_bits(to, 8, aligned, im << 32 | float_to_bits((float)z.re));
    } else if (element == ELEMENT_COMPLEX_DOUBLE) {
        binary64_pair pair = {{real_to_binary64(z.re), real_to_binary64(z.im)}};
        if (aligned) {
            *(GLOBAL uint4 *)to = pair.whole;
        } else {
            write_bits(to, 8, false, pair.parts[0]);
            write_bits(to + 8, 8, false, pair.parts[1]);
        }
    } else {
        store_real(element, to, aligned, z.re);
    }
}

/* Splits the index in the fastest remaining dimension off a flat one below `count`. A GPU divides
 * 32-bit integers with far fewer instructions than 64-bit ones. */
DEVICE_FUNCTION uint64_t take_index(uint64_t *rest, uint64_t count, uint64_t length, bool last)
{
    uint64_t outer = last               ? 0
                     : count >> 32 == 0 ? (unsigned)*rest / (unsigned)length
                                        : *rest / length;
    uint64_t k = *rest - outer * length;
    *rest = outer;
    return k;
}

DEVICE_FUNCTION uint64_t first_of_thread(void)
{
    return (uint64_t)GROUP_INDEX * GROUP_SIZE + INDEX_IN_GROUP;
}

DEVICE_FUNCTION uint64_t threads_in_grid(void)
{
    return (uint64_t)GROUP_COUNT * GROUP_SIZE;
}

)
// clang-format on
