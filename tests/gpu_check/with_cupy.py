"""Real CuPy arrays."""

import cupy
import numpy as np
import pytest
from every_library import BUSY_CYCLES, SHAPE, StreamTests, exact
from support import assert_close, random_array

import fftmod

SPIN = cupy.RawKernel(
    """extern "C" __global__ void spin(long long cycles) {
        long long start = clock64();
        while (clock64() - start < cycles) {}
    }""",
    "spin",
)


class TestCupy(StreamTests):
    array_type = cupy.ndarray

    def upload(self, values):
        return cupy.asarray(values)

    def download(self, array):
        return cupy.asnumpy(array)

    def new_stream(self):
        return cupy.cuda.Stream(non_blocking=True)

    def keep_busy(self):
        SPIN((1,), (1,), (np.int64(BUSY_CYCLES),))

    def is_busy(self):
        return not cupy.cuda.get_current_stream().done

    @pytest.mark.parametrize(
        "view",
        [lambda a: a[::-1, :, ::-1], lambda a: a.transpose(2, 0, 1), lambda a: a.imag],
        ids=["reversed", "transposed", "imaginary"],
    )
    def test_views_that_are_not_slices(self, view):
        values = random_array(SHAPE, np.complex64)
        self.assert_transforms("fft2", view(self.upload(values)), view(values))

    def test_per_thread_default_stream(self):
        values = random_array(SHAPE, np.complex64)
        with cupy.cuda.Stream.ptds:
            a = self.upload(values)
            self.keep_busy()
            self.assert_transforms("ifft", a * 2, values * 2)

    def test_cupy_reads_a_device_array_by_either_protocol(self):
        values = random_array(SHAPE, np.complex64)
        for convert in (cupy.from_dlpack, cupy.asarray):
            with self.new_stream():
                result = convert(fftmod.fft(fftmod.to_device(values)))
                assert_close(self.download(result), exact("fft", values))

    @pytest.mark.parametrize("planned", [False, True])
    def test_graph_capture_works_or_is_refused_and_survives(self, planned, cache):
        values = random_array(SHAPE, np.complex64)
        with self.new_stream() as stream:
            a, out = self.upload(values), self.upload(np.zeros_like(values))
            if planned:
                fftmod.ifft2(a, out=out)
            a *= 1
            stream.synchronize()
            stream.begin_capture()
            try:
                a *= 2
                refusal = self.refusal_of(fftmod.ifft2, a, out=out)
            finally:
                graph = stream.end_capture()
            graph.launch(stream)
            if refusal:
                assert "captur" in refusal
                fftmod.ifft2(a, out=out)
            assert_close(self.download(out), 2 * exact("ifft2", values))

    @pytest.mark.skipif(cupy.cuda.runtime.getDeviceCount() < 2, reason="needs two GPUs")
    def test_result_stays_on_the_inputs_gpu_and_the_current_one_is_kept(self):
        values = random_array(SHAPE, np.complex64)
        with cupy.cuda.Device(1):
            a = self.upload(values)
        result = fftmod.fft(a)
        assert (result.device.id, cupy.cuda.runtime.getDevice()) == (1, 0)
        assert_close(self.download(result), exact("fft", values))
        with pytest.raises(ValueError, match=r"GPU|device"):
            fftmod.fft(a, out=self.upload(values))
