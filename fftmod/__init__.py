"""A faster drop-in for numpy.fft: cuFFT on a GPU, a vectorised, threaded engine on the CPU.

Use it as `import fftmod as fft`. The options are in `fftmod.config`.
"""

from fftmod import config
from fftmod._core import CudaError
from fftmod._helpers import fftfreq, fftshift, ifftshift, rfftfreq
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
    "config",
    "fft",
    "fft2",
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
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]
