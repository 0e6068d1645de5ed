"""The public functions of `fftmod`: their signatures, and arguments made ready for `_core`."""
