/* Reading and inventing values, with none of the engine's conversions. */
#include "elements.h"

#include <math.h>

#define HALF_SIGN 0x8000
#define HALF_TOP_OF_EXPONENT 0x4000

static long double from_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    return bits & HALF_SIGN ? -size : size;
}

static long double read_part(fftmod_type type, const void *address)
{
    switch (type) {
    case TYPE_BOOL:
    case TYPE_UINT8:
        return *(const uint8_t *)address;
    case TYPE_INT8:
        return *(const int8_t *)address;
    case TYPE_INT16:
        return *(const int16_t *)address;
    case TYPE_UINT16:
        return *(const uint16_t *)address;
    case TYPE_INT32:
        return *(const int32_t *)address;
    case TYPE_UINT32:
        return *(const uint32_t *)address;
    case TYPE_INT64:
        return *(const int64_t *)address;
    case TYPE_UINT64:
        return *(const uint64_t *)address;
    case TYPE_HALF:
        return from_half(*(const uint16_t *)address);
    case TYPE_FLOAT:
        return *(const float *)address;
    case TYPE_DOUBLE:
        return *(const double *)address;
    default:
        return *(const long double *)address;
    }
}

wide read_element(fftmod_type type, const void *address)
{
    fftmod_type part = part_type(type);
    return (wide){read_part(part, address),
                  part == type ? 0 : read_part(part, (const char *)address + type_size(part))};
}

static void write_random_part(fftmod_type type, void *address, uint64_t *state)
{
    uint64_t bits = next_random(state);
    long double value = (long double)(int64_t)bits * 0x1p-63L;
    if (type == TYPE_BOOL) {
        *(uint8_t *)address = bits % 2;
    } else if (type < TYPE_HALF) {
        fill_randomly(address, type_size(type), state);
    } else if (type == TYPE_HALF) {
        *(uint16_t *)address = (uint16_t)bits & ~HALF_TOP_OF_EXPONENT;
    } else if (type == TYPE_FLOAT) {
        *(float *)address = (float)value;
    } else if (type == TYPE_DOUBLE) {
        *(double *)address = (double)value;
    } else {
        *(long double *)address = value;
    }
}

void write_random_element(fftmod_type type, void *address, uint64_t *state)
{
    fftmod_type part = part_type(type);
    for (size_t offset = 0; offset < type_size(type); offset += type_size(part)) {
        write_random_part(part, (char *)address + offset, state);
    }
}
