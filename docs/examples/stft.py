"""Removing hiss from a minute of audio by gating its short-time spectrum."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import fftmod as fft

rate, frame, hop = 44100, 2048, 512

t = np.arange(60 * rate) / rate
clean = np.sin(2 * np.pi * (220 * t + 10 * t**2)).astype(np.float32)
noisy = clean + np.random.default_rng(0).standard_normal(t.size, np.float32) / 2

window = np.hanning(frame + 1)[:-1].astype(np.float32)
spectra = fft.rfft(sliding_window_view(noisy, frame)[::hop] * window)
magnitudes = np.abs(spectra)
spectra[magnitudes < 4 * np.median(magnitudes)] = 0
frames = fft.irfft(spectra) * window

restored = np.zeros_like(noisy)
for index, piece in enumerate(frames):
    restored[index * hop : index * hop + frame] += piece
restored *= hop / np.sum(window**2)

error = (restored - clean)[frame : -2 * frame]
print(f"signal to noise {10 * np.log10(np.mean(clean**2) / np.mean(error**2)):.1f} dB")
