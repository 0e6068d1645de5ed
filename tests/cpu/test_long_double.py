"""Only long double arrays depend on that type, which differs from one platform to the next."""

import ctypes
import platform
import sys

import numpy as np
import pytest
from support import (
    NORMS,
    ONE_AXIS,
    SCIPY_TRIG,
    assert_close,
    compile_library,
    input_for,
    random_array,
)
from support.algorithms import on_the_cpu  # noqa: F401

import fftmod

scipy_fft = pytest.importorskip("fftmod.scipy_fft")
signal = pytest.importorskip("fftmod.signal")

# With the x87's eight registers full, any load of a long double sets the flag for a stack fault.
X87 = r"""
void fill(void) { __asm__ volatile("fnclex; .rept 8; fldz; .endr"); }
int was_used(void)
{
    unsigned short status;
    __asm__ volatile("fnstsw %0; fninit" : "=m"(status));
    return status >> 6 & 1;
}
"""
SHAPES = (7,), (33, 8), (33, 39), (17, 167), (1000,), (1009,), (4096,), (10007,), (12289,), (3**10,)


@pytest.fixture(scope="module")
def x87(tmp_path_factory):
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("watches the x87")
    return ctypes.CDLL(compile_library(tmp_path_factory.mktemp("x87"), X87))


@pytest.fixture
def uses_long_double(x87, cache):
    """Tells whether a call, its planning included, touches a long double."""

    def watch(function, *arguments, **keywords):
        cache.clear()
        with fftmod.config.options(threads=1):
            x87.fill()
            try:
                function(*arguments, **keywords)
            finally:
                used = x87.was_used()
        return used

    return watch


def test_the_watch_sees_a_long_double_transform(uses_long_double):
    assert uses_long_double(fftmod.fft, np.ones(7, np.longdouble))


@pytest.mark.parametrize("precision", "fd")
def test_fourier_transforms_need_no_long_double(isa, uses_long_double, precision):
    for name in ONE_AXIS:
        for shape in SHAPES:
            a = input_for(name, shape, precision)
            for norm in "backward", "ortho":
                function = getattr(fftmod, name)
                assert not uses_long_double(function, a, shape[-1], norm=norm), (name, shape)


@pytest.mark.parametrize("precision", "fd")
@pytest.mark.parametrize("name", SCIPY_TRIG)
def test_cosines_and_sines_need_no_long_double(uses_long_double, name, precision):
    for shape in (33, 8), (3, 39), (4096,), (3**9,):
        a = random_array(shape, precision)
        for type in 1, 2, 3, 4:
            assert not uses_long_double(getattr(scipy_fft, name), a, type, norm="ortho"), shape


def test_signal_functions_need_no_long_double(uses_long_double):
    x = random_array(3001)
    assert not uses_long_double(signal.czt, x, 2000, 1.00001 * np.exp(-0.01j), 1.001j)
    assert not uses_long_double(signal.zoom_fft, x, [0.25, 0.5])
    assert not uses_long_double(signal.fftconvolve, x, x)
    assert not uses_long_double(signal.welch, x)


@pytest.mark.parametrize("name", ONE_AXIS)
@pytest.mark.parametrize("norm", NORMS)
def test_long_double_is_numpys_type_whatever_its_size(name, norm):
    a = input_for(name, (3, 30), "g")
    result, expected = (getattr(module, name)(a, norm=norm) for module in (fftmod, np.fft))
    assert result.dtype.type is expected.dtype.type
    assert_close(result, expected)
    out = np.empty_like(expected)
    assert getattr(fftmod, name)(a, norm=norm, out=out) is out
    np.testing.assert_array_equal(out, result)
