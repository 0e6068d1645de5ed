/* The arithmetic on vectors that OpenCL C has built in, for CUDA C++. */
// clang-format off
DEVICE_SOURCE(

DEVICE_FUNCTION real2 operator+(real2 a, real2 b)
{
    return {a.x + b.x, a.y + b.y};
}

DEVICE_FUNCTION real2 operator-(real2 a, real2 b)
{
    return {a.x - b.x, a.y - b.y};
}

DEVICE_FUNCTION real2 operator*(real2 a, real2 b)
{
    return {a.x * b.x, a.y * b.y};
}

DEVICE_FUNCTION real2 operator*(real2 a, real b)
{
    return {a.x * b, a.y * b};
}

)
// clang-format on
