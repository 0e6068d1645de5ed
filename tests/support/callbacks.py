"""Callbacks that multiply each element by a real gain, which they look up by its offset."""

import numpy as np

ELEMENTS = {
    "f": "cufftReal",
    "d": "cufftDoubleReal",
    "F": "cufftComplex",
    "D": "cufftDoubleComplex",
}


def _weighing(dtype):
    code = np.dtype(dtype).char
    gain = f"(({ELEMENTS[code.lower()]} *)gains)[offset]"
    return ELEMENTS[code], f"z *= {gain};" if code in "fd" else f"z.x *= {gain}; z.y *= {gain};"


def window_on_load(dtype):
    element, weigh = _weighing(dtype)
    return f"""
        #include <cufftXt.h>
        __device__ {element} window(void *in, unsigned long long offset, void *gains, void *shared)
        {{
            {element} z = (({element} *)in)[offset];
            {weigh}
            return z;
        }}
    """


def scale_on_store(dtype):
    element, weigh = _weighing(dtype)
    return f"""
        __device__ void scale(
            void *out, unsigned long long offset, {element} z, void *gains, void *shared)
        {{
            {weigh}
            (({element} *)out)[offset] = z;
        }}
    """
