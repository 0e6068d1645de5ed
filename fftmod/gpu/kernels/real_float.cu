/* `real` in single precision. Elements of 8 bytes are converted with integer arithmetic, so these
 * kernels run on a device without fp64. */
// clang-format off
DEVICE_SOURCE(

typedef float real;

DEVICE_FUNCTION real real_from_bits(real_bits bits)
{
    return float_from_bits((unsigned)bits);
}

DEVICE_FUNCTION real real_from_binary64(uint64_t bits)
{
    return float_from_bits(narrow_binary64(bits, 8, 23));
}

DEVICE_FUNCTION uint64_t real_to_binary64(real value)
{
    unsigned bits = float_to_bits(value), fraction_mask = (1U << 23) - 1;
    uint64_t sign = (uint64_t)(bits >> 31) << 63;
    int exponent = (int)(bits >> 23 & 255);
    if (bits << 1 == 0) {
        return sign;
    }
    if (exponent == 0) { /* subnormal: as an integer, the fraction is the magnitude times 2^149 */
        bits = float_to_bits((float)(bits & fraction_mask));
        exponent = (int)(bits >> 23) - 149;
    }
    uint64_t wide_exponent = exponent == 255 ? 2047 : exponent + (1023 - 127);
    return sign | wide_exponent << 52 | (uint64_t)(bits & fraction_mask) << 29;
}

)
// clang-format on
