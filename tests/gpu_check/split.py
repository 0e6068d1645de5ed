"""One transform shared by all the GPUs, of which there are two or more. It runs on the double."""

import re

import numpy as np
import pytest
from support import TOLERANCE_EPS, random_array

import fftmod
from fftmod import _core, config

# 8 MiB each, the least that is shared.
CASES = {
    "fft": ((2**19,), complex),
    "rfft": ((2**20,), float),
    "fft2": ((512, 1024), complex),
    "irfftn": ((64, 128, 65), complex),
}


@pytest.mark.parametrize("name", CASES)
def test_all_gpus_share_one_transform(name):
    gpus = [int(gpu) for gpu in re.findall(r"^GPU (\d+):", _core.cuda_report(), re.M)]
    assert len(gpus) >= 2
    a = random_array(*CASES[name])
    with config.options(backend="cuda", devices=gpus):
        plan = fftmod.plan(name, a)
    assert all(f"GPU {gpu} takes" in str(plan) for gpu in gpus), str(plan)
    expected = getattr(np.fft, name)(a)
    error = np.linalg.norm(plan(a) - expected) / np.linalg.norm(expected)
    assert error < TOLERANCE_EPS * np.finfo(float).eps
