"""astropy's quantities are transformed by fftmod, and keep their units."""

import contextlib

import numpy as np
import pytest
from astropy import units
from astropy.coordinates import Angle
from astropy.utils.masked import Masked
from support import TRANSFORMS, assert_close, random_array

import fftmod

X = random_array((4, 6))


@pytest.fixture(params=[False, True], ids=["fftmod", "patched numpy"])
def module(request):
    with fftmod.patch_numpy() if request.param else contextlib.nullcontext():
        yield np.fft if request.param else fftmod


@pytest.mark.parametrize("name", TRANSFORMS)
@pytest.mark.parametrize(
    "a",
    [X * units.V, X.astype("f") * units.Jy, Angle(X, "deg"), X * units.ABmag],
    ids=["quantity", "single", "angle", "magnitude"],
)
def test_a_quantity_is_computed_by_fftmod_and_keeps_its_unit(module, cache, name, a):
    result = getattr(module, name)(a, norm="ortho")
    assert cache.hits + cache.misses == 1
    assert (type(result), result.unit) == (type(a), a.unit)
    expected = getattr(fftmod, name)(np.asarray(a), norm="ortho")
    np.testing.assert_array_equal(np.asarray(result), expected, strict=True)


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
def test_a_shift_keeps_the_unit(module, name):
    shift = getattr(module, name)
    np.testing.assert_array_equal(shift(X[:3] * units.V, 0).to_value("V"), shift(X[:3], 0))


def test_a_masked_quantity_is_treated_as_by_numpy(cache):
    a = Masked(X * units.V, X > 0)
    result, expected = fftmod.fft(a), np.fft.fft(a)
    assert cache.misses == 1
    np.testing.assert_array_equal(result.mask, expected.mask)
    assert_close(result.unmasked.to_value("V"), expected.unmasked.value)


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
def test_frequencies_have_the_inverse_unit(name):
    result = getattr(fftmod, name)(5, 2 * units.ms)
    assert_close(result.to_value("Hz"), getattr(np.fft, name)(5, 0.002))


@pytest.mark.parametrize("name", TRANSFORMS)
def test_out_takes_the_values_and_the_unit(module, name):
    function = getattr(module, name)
    expected = function(X)
    for a, unit in ((X * units.V, units.V), (X, units.one), (X.tolist(), units.one)):
        out = np.zeros_like(expected) * units.s
        assert function(a, out=out) is out
        assert out.unit == unit
        assert_close(out.value, expected)


def test_a_quantity_is_transformed_in_place(module):
    a = (X + 1j) * units.V
    assert module.fft(a, None, -1, None, a) is a
    assert_close(a.to_value("V"), module.fft(X + 1j))


def test_a_plain_out_comes_back_as_a_quantity(module):
    out = np.zeros(X.shape, complex)
    result = module.fft(X * units.V, out=out)
    assert np.shares_memory(result, out)
    assert_close(result.to_value("V"), module.fft(X))


def test_an_out_that_does_not_fit_is_refused_and_keeps_its_unit(module):
    out = Angle(np.zeros((4, 10)), "deg")
    with pytest.raises(units.UnitTypeError):
        module.irfft(X * units.V, out=out)
    with pytest.raises(ValueError, match="shape"):
        module.irfft(X * units.rad, 8, out=out)
    assert out.unit == units.deg


def test_a_subclass_with_its_own_override_is_handed_numpys_function():
    class Own(units.Quantity):
        def __array_function__(self, function, types, args, kwargs):
            return function

    assert fftmod.fft(Own(X, "V")) is np.fft.fft
