"""For tests that already run on the double: leaks, costs, injected faults and a full GPU."""

import itertools
from contextlib import contextmanager
from ctypes import byref, c_size_t
from types import SimpleNamespace

import numpy as np
import pytest
from fake_cuda import control

import fftmod
from fftmod import config
from support import assert_close

HELD = ("live_allocations", "live_pinned", "live_plans", "live_streams", "live_events")


@pytest.fixture(autouse=True)
def nothing_is_left_behind():
    with config.options(backend="cuda"):
        fftmod.fft(np.ones(4))
        config.get_plan_cache().clear()
        before = control.counters()
        yield
        config.get_plan_cache().clear()
    leaked = control.counters() - before
    assert control.take_violations() == []
    assert [name for name in (*HELD, "live_bytes") if getattr(leaked, name)] == []
    assert control.current_context() == 0


def cost_of(call):
    before = control.counters()
    call()
    return control.counters() - before


def cost_of_repeating(call):
    call()
    return cost_of(call)


def fail_each_call_in_turn(pattern, attempt):
    """Returns how many attempts were refused; each of the others must have been right."""
    refused = 0
    for nth in itertools.count(1):
        config.get_plan_cache().clear()
        with control.failing(pattern, nth=nth) as fault:
            refused += not attempt()
        assert control.current_context() == 0
        assert control.pending() == 0
        if not fault.delivered:
            return refused


def attempt_for(name, values, in_place, **arguments):
    expected = getattr(np.fft, name)(values, **arguments)

    def attempt():
        a = values.copy()
        try:
            result = getattr(fftmod, name)(a, out=a if in_place else None, **arguments)
        except (fftmod.CudaError, MemoryError) as error:
            assert "failed with" in str(error)
            np.testing.assert_array_equal(a, values)
            return False
        assert_close(result, expected)
        return True

    return attempt


MIB = 2**20


def free_bytes(device):
    free, total = c_size_t(), c_size_t()
    with control.on_device(device):
        control.call("cuMemGetInfo_v2", byref(free), byref(total))
    return free.value


@contextmanager
def only_free(mebibytes, device=0):
    """Another library holds the rest of the GPU."""
    with control.on_device(device):
        address = control.allocate(free_bytes(device) - int(mebibytes * MIB))
    try:
        yield
    finally:
        with control.on_device(device):
            control.free(address)


@pytest.fixture(scope="module", autouse=True)
def both_gpus_are_set_up():
    with config.options(backend="cuda", devices=1):
        fftmod.fft(np.ones(4))


def assert_near(result, expected):
    """Cheaper than assert_close, for large arrays."""
    error = np.linalg.norm((result - expected).ravel()) / np.linalg.norm(expected.ravel())
    assert error < 16 * np.finfo(result.dtype).eps


def foreign(address, like):
    interface = {"data": (address, False), "version": 3, "stream": control.LEGACY_STREAM}
    return SimpleNamespace(__cuda_array_interface__=like.__array_interface__ | interface)
