"""A stand-in for the CUDA driver and cuFFT. See README.md."""
