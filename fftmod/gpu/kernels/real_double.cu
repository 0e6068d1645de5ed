/* `real` in double precision. No other kernel source names the type. */
// clang-format off
DEVICE_SOURCE(

typedef double real;

typedef union {
    uint64_t bits;
    real value;
} binary64;

DEVICE_FUNCTION real real_from_bits(real_bits bits)
{
    binary64 number;
    number.bits = bits;
    return number.value;
}

DEVICE_FUNCTION real real_from_binary64(uint64_t bits)
{
    return real_from_bits(bits);
}

DEVICE_FUNCTION uint64_t real_to_binary64(real value)
{
    binary64 number;
    number.value = value;
    return number.bits;
}

)
// clang-format on
