"""The __array_function__ protocol: each test runs on NumPy too, which defines the behaviour."""

import numpy as np
import pytest
from support import TRANSFORMS, assert_close

import fftmod


@pytest.fixture(params=[np.fft, fftmod], ids=["numpy", "fftmod"])
def module(request):
    return request.param


class Echo:
    def __array_function__(self, function, types, args, kwargs):
        return self, function, set(types), args, kwargs


class Declines:
    def __array_function__(self, function, types, args, kwargs):
        return NotImplemented


@pytest.mark.parametrize("name", [*TRANSFORMS, "fftshift", "ifftshift"])
def test_an_override_gets_numpys_function_and_the_unchecked_arguments(module, name):
    duck, function, theirs = Echo(), getattr(module, name), getattr(np.fft, name)
    assert function(duck, "nonsense") == (duck, theirs, {Echo}, (duck, "nonsense"), {})
    keywords = {"x" if "shift" in name else "a": duck}
    assert function(**keywords) == (duck, theirs, {Echo}, (), keywords)


def test_out_may_override(module):
    duck = Echo()
    assert module.fft([1, 2], out=duck)[:3] == (duck, np.fft.fft, {Echo})
    assert module.fftn(np.ones(2), None, None, None, duck)[2] == {np.ndarray, Echo}


def test_other_arguments_may_not(module):
    class Length(Echo):
        def __index__(self):
            return 3

    assert module.fftshift(np.ones((2, 2, 2, 2)), [Length()]).shape == (2, 2, 2, 2)
    assert module.fft(np.ones((2, 2, 2, 2)), 5, Length()).shape == (2, 2, 2, 5)


def test_the_input_goes_first_unless_out_is_of_a_subclass(module):
    class Child(Echo):
        pass

    parent, child = Echo(), Child()
    assert module.fft(parent, out=Echo())[0] is parent
    assert module.fft(parent, out=child)[0] is child
    assert module.fft(child, out=parent)[0] is child
    assert module.fft(Declines(), out=parent)[0] is parent


def test_all_declining_is_a_type_error(module):
    for a, out in ((Declines(), None), (np.ones(2), Declines())):
        with pytest.raises(TypeError, match="no implementation found"):
            module.fft(a, out=out)


def test_a_call_that_does_not_fit_the_signature_reaches_no_override(module):
    with pytest.raises(TypeError, match="workers"):
        module.fft(Echo(), workers=2)


def test_a_declining_subclass_leaves_the_call_to_a_plain_array(module):
    class Subclass(Declines, np.ndarray):
        pass

    out = np.zeros(4, complex)
    assert module.fft(np.ones(4).view(Subclass), out=out) is out
    assert_close(out, [4, 0, 0, 0])


def test_a_subclass_with_no_override_is_computed_by_fftmod(cache):
    class Subclass(np.ndarray):
        pass

    assert_close(fftmod.fft(np.ones(4).view(Subclass)), [4, 0, 0, 0])
    assert cache.misses == 1
