"""Checks of the option `precision`, for arrays that `send` places and `fetch` brings back."""

import numpy as np

import fftmod
from fftmod import config, scipy_fft
from support import random_array


def in_double():
    return config.options(precision="double")


def wide(a):
    return a.astype(np.promote_types(a.dtype, float))


def assert_rounded_once(result, exact):
    """Each part is within half a unit in its last place, give or take the rounding of double."""
    assert result.shape == exact.shape
    for part in np.real, np.imag:
        bound = np.spacing(abs(part(result))).astype(float) / 2 + 1e-13 * abs(exact).max()
        assert (abs(part(result) - part(exact)) <= bound).all()


# The dtypes of the input and the result, and a call with the input and a response.
CALLS = {
    "in place": ("FF", lambda a, _: fftmod.fft2(a, out=a)),
    "real input": ("fF", lambda a, _: fftmod.ifft2(a)),
    "real result": ("Ff", lambda a, _: fftmod.irfft2(a, (30, 51), (0, 1))),
    "repeated axis": ("fF", lambda a, _: fftmod.rfftn(a, axes=(0, 0, 1))),
    "half": ("eF", lambda a, _: fftmod.rfft(a)),
    "half result": ("ee", lambda a, _: fftmod.irfft(a)),
    "cosines": ("ff", lambda a, _: scipy_fft.dctn(a)),
    "complex sines": ("FF", lambda a, _: scipy_fft.idst(a, type=4)),
    "real filter": ("ff", fftmod.spectral_filter),
    "filter in place": ("FF", lambda a, response: fftmod.spectral_filter(a, response, out=a)),
}


def check_call(case, send, fetch):
    dtypes, call = CALLS[case]
    a, response = random_array((24, 50), dtypes[0]), random_array((24, 1), np.complex64)
    with in_double():
        result = fetch(call(send(a), send(response)))
    assert result.dtype == dtypes[1]
    assert_rounded_once(result, call(wide(a), wide(response)))


def check_plan(name, send, fetch):
    a = random_array((20, 30), "F" if name in ("fftn", "irfftn") else "f")
    response = random_array((26, 1), np.complex64)

    def make(convert):
        if name == "spectral_filter":
            return fftmod.plan(name, convert(a), response=convert(response), s=(26, 28))
        return fftmod.plan(name, convert(a), s=(26, 22, 28), axes=(0, 0, 1))

    with in_double():
        plan = make(send)
    result, exact = fetch(plan(send(a))), make(wide)
    assert_rounded_once(result, exact(wide(a)))
    g = random_array(result.shape, result.dtype, seed=1)
    answer = fetch(plan.adjoint(send(g)))
    assert answer.dtype == a.dtype
    assert_rounded_once(answer, exact.adjoint(wide(g)))
