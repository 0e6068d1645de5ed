"""Arrays past 2^31 elements, and past the GPU's free memory. They need 64 GiB of GPU memory."""

import cupy
import numpy as np
import pytest
from every_library import exact
from support import TOLERANCE_EPS, assert_close, random_array

import fftmod
from fftmod import config

LIMIT = 2**31
LENGTH = 1024
PERIOD = 4093  # rows; a prime, so that an index that wraps at a power of two meets other values
REPEATS = LIMIT // (LENGTH * PERIOD) + 2
ALLOWED = TOLERANCE_EPS * np.finfo(np.float32).eps


@pytest.fixture(autouse=True)
def on_an_empty_gpu(cache):
    cupy.get_default_memory_pool().free_all_blocks()
    with config.options(backend="cuda"):
        yield


@pytest.mark.parametrize("axis", [1, 0])
def test_device_batch_past_the_limit(axis):
    rows = random_array((PERIOD, LENGTH), np.complex64)
    block = cupy.asarray(rows)
    expected = cupy.asarray(exact("ifft", rows))
    shape = (REPEATS * PERIOD, LENGTH)
    a = cupy.empty(shape if axis else shape[::-1], np.complex64)
    assert a.size > LIMIT

    def blocks(array):
        lines = array if axis else array.T
        return (lines[start : start + PERIOD] for start in range(0, len(lines), PERIOD))

    for part in blocks(a):
        part[...] = block
    result = fftmod.ifft(a, axis=axis)
    errors = cupy.stack([cupy.linalg.norm((part - expected).ravel()) for part in blocks(result)])
    assert (cupy.asnumpy(errors) <= ALLOWED * float(cupy.linalg.norm(expected.ravel()))).all()


def test_single_line_past_the_limit():
    n = LIMIT + LIMIT // 4
    impulses = {1: 1.0, n // 3: -2.0, LIMIT + 5: 3.0, n - 1: 0.5}
    a = cupy.zeros(n, np.float32)
    for position, height in impulses.items():
        a[position] = height
    spectrum = fftmod.rfft(a)

    bins = np.append(np.random.default_rng(0).integers(n // 2, size=10_000), [0, n // 2])
    expected = sum(
        height * np.exp(-2j * np.pi * (bins * position % n) / n)
        for position, height in impulses.items()
    )
    assert_close(cupy.asnumpy(spectrum[cupy.asarray(bins)]), expected)

    a.fill(np.nan)
    fftmod.irfft(spectrum, out=a)
    for position, height in impulses.items():
        a[position] -= height
    step = LIMIT // 16
    error = sum(float(cupy.sum(a[start : start + step] ** 2)) for start in range(0, n, step))
    assert error <= ALLOWED**2 * sum(height**2 for height in impulses.values())


def test_host_batch_past_the_limit():
    rows = random_array((PERIOD, LENGTH), np.float32)
    a = np.tile(rows, (REPEATS, 1))
    assert a.size > LIMIT
    blocks = fftmod.rfft(a).reshape(REPEATS, PERIOD, -1)
    expected = exact("rfft", rows)
    assert_close(blocks[-1], expected)
    # Pieces may be cut anywhere and so round differently. A sample of each row shows its place.
    errors = np.abs(blocks[:, :, ::128] - expected[:, ::128])
    assert errors.max() <= ALLOWED * np.abs(expected).max()


def test_host_array_larger_than_the_free_memory():
    a = np.tile(random_array((PERIOD, 8192), np.complex64), (4, 1))[:12288]  # 768 MiB
    with config.options(backend="cpu"):
        expected = fftmod.fft2(a)
    fftmod.fft(a[0])
    free, _ = cupy.cuda.runtime.memGetInfo()
    ballast = cupy.cuda.Memory(free - a.nbytes * 2 // 3)
    try:
        result = fftmod.fft2(a)
    finally:
        del ballast
    assert np.abs(result - expected).max() <= ALLOWED * np.abs(expected).max()
