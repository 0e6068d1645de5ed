/* Conversions between IEEE 754 formats that need no arithmetic in either, since a device may have
 * neither half nor double precision. */
// clang-format off
DEVICE_SOURCE(

typedef union {
    unsigned bits;
    float value;
} binary32;

DEVICE_FUNCTION float float_from_bits(unsigned bits)
{
    binary32 number;
    number.bits = bits;
    return number.value;
}

DEVICE_FUNCTION unsigned float_to_bits(float value)
{
    binary32 number;
    number.value = value;
    return number.bits;
}

DEVICE_FUNCTION float widen_half(unsigned bits)
{
    unsigned exponent = (bits >> 10) & 31, fraction = bits & 1023;
    unsigned wide = (exponent == 31 ? 255 : exponent + (127 - 15)) << 23 | fraction << 13;
    float magnitude = exponent == 0 ? (float)fraction / (float)(1 << 24) : float_from_bits(wide);
    return bits >> 15 ? -magnitude : magnitude;
}

/* Rounds a binary64 number once, to nearest and ties to even, to a format with fields of these
 * widths. A carry out of the fraction raises the exponent. */
DEVICE_FUNCTION unsigned narrow_binary64(uint64_t bits, int exponent_width, int fraction_width)
{
    uint64_t one = 1, fraction = bits & ((one << 52) - 1);
    unsigned sign = (unsigned)(bits >> 63) << (exponent_width + fraction_width);
    int exponent = (int)(bits >> 52 & 2047) - 1023, bias = (1 << (exponent_width - 1)) - 1;
    if (exponent > bias) {
        unsigned quiet_nan = exponent == 1024 && fraction != 0 ? 1U << (fraction_width - 1) : 0;
        return sign | (unsigned)(2 * bias + 1) << fraction_width | quiet_nan;
    }
    if (exponent < -bias - fraction_width) {
        return sign;
    }
    /* A mask, since Oclgrind lacks the saturating subtraction that a comparison compiles to. */
    int subnormal_by = (1 - bias - exponent) & ~((1 - bias - exponent) >> 31);
    int dropped = 52 - fraction_width + subnormal_by;
    uint64_t digits = fraction | one << 52;
    digits += (one << (dropped - 1)) - 1 + (digits >> dropped & 1);
    unsigned below = (unsigned)(exponent + subnormal_by + bias - 1) << fraction_width;
    return sign | (below + (unsigned)(digits >> dropped));
}

)
// clang-format on
