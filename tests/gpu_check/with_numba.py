"""Real Numba device arrays."""

import numpy as np
from every_library import SHAPE, WritableArrayTests, exact
from numba import cuda
from support import assert_close, random_array

import fftmod


class TestNumba(WritableArrayTests):
    array_type = type(cuda.device_array(1))

    def upload(self, values):
        return cuda.to_device(values)

    def download(self, array):
        return array.copy_to_host()

    def test_call_follows_an_upload_on_the_arrays_own_stream(self):
        values = cuda.pinned_array((512, 4096), np.complex64)
        values[...] = random_array(values.shape, values.dtype)
        stream = cuda.stream()
        fftmod.fft(self.upload(np.zeros(values.shape, values.dtype)))  # planning may wait
        result = fftmod.fft(cuda.to_device(values, stream=stream))
        stream.synchronize()
        assert_close(self.download(result), exact("fft", np.asarray(values)))

    def test_array_on_the_default_stream(self):
        values = random_array(SHAPE, np.complex64)
        self.assert_transforms("fft", cuda.to_device(values, stream=cuda.default_stream()), values)
