"""Decaying two-dimensional turbulence, by a pseudo-spectral solver with Heun's method."""

import numpy as np

import fftmod as fft

n, viscosity, dt, steps = 256, 1e-3, 2e-3, 50

kx = fft.rfftfreq(n, 1 / n)
ky = fft.fftfreq(n, 1 / n)[:, np.newaxis]
k2 = kx**2 + ky**2
inverse_k2 = 1 / np.where(k2 == 0, np.inf, k2)
dealias = (np.abs(kx) < n / 3) & (np.abs(ky) < n / 3)


def tendency(w_hat: np.ndarray) -> np.ndarray:
    stream_hat = w_hat * inverse_k2
    u = fft.irfft2(1j * ky * stream_hat)
    v = fft.irfft2(-1j * kx * stream_hat)
    w_x = fft.irfft2(1j * kx * w_hat)
    w_y = fft.irfft2(1j * ky * w_hat)
    return -fft.rfft2(u * w_x + v * w_y) * dealias - viscosity * k2 * w_hat


noise = np.random.default_rng(0).standard_normal((n, n))
w_hat = 50 * fft.rfft2(noise) * np.exp(-k2 / 200)
for _ in range(steps):
    slope = tendency(w_hat)
    w_hat = w_hat + dt / 2 * (slope + tendency(w_hat + dt * slope))

print(f"enstrophy {np.mean(fft.irfft2(w_hat) ** 2) / 2:.6f}")
