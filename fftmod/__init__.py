"""A faster drop-in for numpy.fft: cuFFT on a GPU, a vectorised, threaded engine on the CPU.

Use it as `import fftmod as fft`. The options are in `fftmod.config`.
"""

try:
    from fftmod._core import CudaError
except ModuleNotFoundError as error:
    if error.name == "fftmod._core":
        error.add_note(
            f"{__path__[0]} holds fftmod's sources, not built for this Python. "
            "Leave that checkout to use an installed fftmod, or run `pip install -e .` in it."
        )
    raise

# _exchange gives _core its way to device arrays, and _threadpoolctl registers the pool.
from fftmod import _exchange, _threadpoolctl, config  # noqa: F401
from fftmod._convolve import fftconvolve
from fftmod._device_array import DeviceArray, to_device
from fftmod._filter import spectral_filter
from fftmod._helpers import fftfreq, fftshift, ifftshift, rfftfreq
from fftmod._lengths import next_fast_len
from fftmod._patch import patch_numpy
from fftmod._plan import Plan, plan
from fftmod._transforms import (
    fft,
    fft2,
    fftn,
    hfft,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)

__version__ = "0.1.0"

__all__ = [
    "CudaError",
    "DeviceArray",
    "Plan",
    "config",
    "fft",
    "fft2",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "patch_numpy",
    "plan",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "spectral_filter",
    "to_device",
]
