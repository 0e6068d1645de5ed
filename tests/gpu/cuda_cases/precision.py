"""The option `precision` on the GPU, for host and device arrays."""

import numpy as np
import pytest
from support.on_double import (
    nothing_is_left_behind,  # noqa: F401
)
from support.precision import CALLS, check_call, check_plan

import fftmod

anywhere = pytest.mark.parametrize(
    ("send", "fetch"), [(np.array, np.asarray), (fftmod.to_device, fftmod.DeviceArray.get)]
)


@anywhere
@pytest.mark.parametrize("case", CALLS)
def test_calls_are_rounded_once(case, send, fetch):
    check_call(case, send, fetch)


@anywhere
@pytest.mark.parametrize("name", ["fftn", "rfftn", "irfftn", "spectral_filter"])
def test_plans_and_adjoints_are_rounded_once(name, send, fetch):
    check_plan(name, send, fetch)
