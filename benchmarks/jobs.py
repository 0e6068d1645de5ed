"""Everyday jobs for libraries that use transforms, written as if fftmod did not exist.

A job takes an array and returns its answers. It imports its own library, so that a process pays
for no other. Each has the steps that make no transform too: filters, statistics, drawing.
"""

import functools
import io
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SENSOR_RATE = 25_600
AUDIO_RATE = 22_050
EEG_RATE = 500


def recording(channels: int, seconds: int, rate: int, dtype: str = "float64") -> Array:
    """A note that changes twice a second, with its octave, in noise."""
    rng = np.random.default_rng(0)
    notes = rate / 100 * 2 ** (rng.integers(24, size=2 * seconds) / 12)
    phase = 2 * np.pi * np.cumsum(np.repeat(notes, rate // 2)) / rate
    noise = rng.standard_normal((channels, phase.size))
    return (np.sin(phase) + 0.5 * np.sin(2 * phase) + 0.3 * noise).astype(dtype).squeeze()


def exposures(count: int, side: int) -> Array:
    """Noisy images of one field of point sources, which drifts."""
    from scipy import ndimage

    rng = np.random.default_rng(0)
    field = ndimage.gaussian_filter(1.0 * (rng.random((side, side)) < 0.002), 2)
    frames = [ndimage.shift(field, rng.uniform(-5, 5, 2), order=1) for _ in range(count)]
    return (0.1 + 10 * np.array(frames) + rng.normal(0, 0.01, (count, side, side))).squeeze()


def wave_packet(side: int) -> Array:
    x = np.linspace(-8, 8, side, endpoint=False)
    return np.exp(-((x - 2) ** 2) - x[:, None] ** 2 + 2j * x[:, None])


def vibration(sensors: Array) -> list[Array]:
    from scipy import signal

    high_pass = signal.butter(4, 10, "highpass", fs=SENSOR_RATE, output="sos")
    filtered = signal.sosfiltfilt(high_pass, sensors)
    _, density = signal.welch(filtered, SENSOR_RATE, nperseg=4096)
    _, coherence = signal.coherence(filtered[0], filtered[1], SENSOR_RATE, nperseg=1024)
    *_, waterfall = signal.spectrogram(filtered[0], SENSOR_RATE, nperseg=1024)
    _, modulation = signal.periodogram(np.abs(signal.hilbert(filtered[0])), SENSOR_RATE)
    return [density, coherence, waterfall, modulation]


def denoising(audio: Array) -> list[Array]:
    from scipy import signal

    stft = signal.ShortTimeFFT(signal.get_window("hann", 1024), 256, AUDIO_RATE)
    spectra = stft.stft(audio)
    power = np.abs(spectra) ** 2
    floor = np.median(power, axis=-1, keepdims=True)
    return [stft.istft(spectra * (power / (power + 4 * floor)), k1=audio.size)]


def music_features(audio: Array) -> list[Array]:
    from librosa import feature, onset

    return [
        feature.mfcc(y=audio, sr=AUDIO_RATE),
        feature.chroma_stft(y=audio, sr=AUDIO_RATE),
        feature.spectral_centroid(y=audio, sr=AUDIO_RATE),
        feature.tempogram(onset_envelope=onset.onset_strength(y=audio, sr=AUDIO_RATE)),
    ]


def stacking(frames: Array) -> list[Array]:
    from scipy import ndimage
    from skimage import registration, restoration

    aligned = []
    for frame in frames:
        shift, *_ = registration.phase_cross_correlation(frames[0], frame, upsample_factor=10)
        aligned.append(ndimage.shift(frame, shift, order=1, mode="nearest"))
    profile = np.exp(-(np.arange(-7, 8) ** 2) / 8)
    blur = np.outer(profile, profile) / profile.sum() ** 2
    return [restoration.richardson_lucy(np.mean(aligned, axis=0), blur, num_iter=15)]


def sky_smoothing(image: Array) -> list[Array]:
    from astropy import convolution, stats

    _, sky, _ = stats.sigma_clipped_stats(image)
    image = image - sky
    image[:, ::97] = np.nan  # dead columns
    return [convolution.convolve_fft(image, convolution.Gaussian2DKernel(5))]


def eeg(electrodes: Array) -> list[Array]:
    import mne

    mne.set_log_level("error")
    raw = mne.io.RawArray(1e-5 * electrodes, mne.create_info(len(electrodes), EEG_RATE, "eeg"))
    raw.notch_filter(50).filter(1, 40).resample(250)
    epochs = mne.make_fixed_length_epochs(raw, duration=4)
    frequencies = np.arange(6, 36, 4)
    power = epochs.compute_tfr("morlet", frequencies, n_cycles=frequencies / 2, average=True)
    return [raw.compute_psd().get_data(), power.get_data()]


def plotting(audio: Array) -> list[Array]:
    from matplotlib.figure import Figure

    figure = Figure()
    above, below = figure.subplots(2)
    spectrogram, *_ = above.specgram(audio, NFFT=1024, Fs=AUDIO_RATE, noverlap=512)
    density, _ = below.psd(audio, NFFT=4096, Fs=AUDIO_RATE)
    figure.savefig(io.BytesIO(), format="png")
    return [spectrogram, density]


def clip_features(clip: Array) -> Array:
    from scipy import signal, stats

    _, density = signal.welch(clip, AUDIO_RATE, nperseg=1024)
    spectrum = np.fft.rfft(clip, 2 * clip.size)
    autocorrelation = np.fft.irfft(np.abs(spectrum) ** 2)[:400] / clip.size
    return np.concatenate([np.log(density), autocorrelation, [clip.std(), stats.kurtosis(clip)]])


def feature_table(clips: Array) -> list[Array]:
    from joblib import Parallel, delayed

    return [np.array(Parallel(n_jobs=-1)(delayed(clip_features)(clip) for clip in clips))]


@functools.cache
def compiled_split_step() -> Callable[..., Array]:
    import numba  # which learns numpy.fft from rocket-fft

    @numba.njit
    def split_step(wave: Array, kinetic: Array, potential: Array, steps: int) -> Array:
        for _ in range(steps):
            wave = potential * np.fft.ifft2(kinetic * np.fft.fft2(wave))
        return wave

    return split_step


def schroedinger(wave: Array) -> list[Array]:
    side, step = len(wave), 0.01
    x = np.linspace(-8, 8, side, endpoint=False)
    k = 2 * np.pi * np.fft.fftfreq(side, x[1] - x[0])
    kinetic, potential = (np.exp(-0.5j * step * (v**2 + v[:, None] ** 2)) for v in (k, x))
    return [compiled_split_step()(wave, kinetic, potential, 100)]


class Job(NamedTuple):
    library: str
    run: Callable[[Array], list[Array]]
    make_input: Callable[[], Array]


JOBS = {
    job.run.__name__: job
    for job in (
        Job("scipy.signal", vibration, lambda: recording(4, 40, SENSOR_RATE)),
        Job("scipy.signal", denoising, lambda: recording(1, 60, AUDIO_RATE)),
        Job("librosa", music_features, lambda: recording(1, 60, AUDIO_RATE, "float32")),
        Job("scikit-image", stacking, lambda: exposures(8, 512)),
        Job("astropy", sky_smoothing, lambda: exposures(1, 1024)),
        Job("MNE", eeg, lambda: recording(32, 120, EEG_RATE)),
        Job("matplotlib", plotting, lambda: recording(1, 60, AUDIO_RATE)),
        Job("joblib", feature_table, lambda: recording(48, 5, AUDIO_RATE)),
        Job("Numba", schroedinger, lambda: wave_packet(256)),
    )
}
