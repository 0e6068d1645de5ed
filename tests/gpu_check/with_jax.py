"""Real JAX arrays."""

import jax
import numpy as np
import pytest
from every_library import SHAPE, ArrayTests, exact
from support import assert_close, random_array

import fftmod

jax.config.update("jax_enable_x64", True)
GPU = jax.devices("gpu")[0]


class TestJax(ArrayTests):
    array_type = jax.Array

    def upload(self, values):
        return jax.device_put(values, GPU)

    def download(self, array):
        assert array.devices() == {GPU}
        return np.asarray(array)

    def test_work_that_jax_has_queued_comes_before_and_after(self):
        values = random_array((512, 1024), np.complex64)
        flips = jax.jit(lambda a: jax.lax.fori_loop(0, 2001, lambda _, x: x[::-1], a))
        for factor in (1, 2, 4):  # the first round compiles and plans
            result = fftmod.fft(flips(self.upload(values * factor))) * 2
            assert_close(self.download(result), 2 * factor * exact("fft", values[::-1]))

    def test_single_precision_needs_no_x64(self):
        values = random_array(SHAPE, np.float32)
        jax.config.update("jax_enable_x64", False)
        try:
            self.assert_transforms("rfft2", self.upload(values), values)
        finally:
            jax.config.update("jax_enable_x64", True)

    def test_immutable_array_is_refused_as_out(self):
        values = random_array(SHAPE, np.complex64)
        out = self.upload(np.zeros_like(values))
        with pytest.raises((TypeError, ValueError)):
            fftmod.fft(self.upload(values), out=out)
        assert not self.download(out).any()
