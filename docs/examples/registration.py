"""Finding how far each frame of a noisy film has drifted, by phase correlation."""

import numpy as np

import fftmod as fft

rng = np.random.default_rng(0)
scene = rng.integers(0, 4096, (1100, 1400), dtype=np.uint16)
shape = (960, 1280)


def capture(y: int, x: int) -> np.ndarray:
    view = scene[60 + y : 60 + y + shape[0], 60 + x : 60 + x + shape[1]]
    return view + rng.integers(0, 2048, shape, dtype=np.uint16)


reference = fft.fft2(capture(0, 0))
for drift in rng.integers(-50, 51, (6, 2)):
    cross = reference * fft.fft2(capture(*drift)).conj()
    correlation = fft.fftshift(fft.ifft2(cross / np.abs(cross)).real)
    found = np.unravel_index(np.argmax(correlation), shape) - np.array(shape) // 2
    print(f"drifted by {drift}, found {found}")
