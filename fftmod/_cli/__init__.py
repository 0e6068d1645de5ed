"""The commands of `python -m fftmod` that need more than a few lines."""
