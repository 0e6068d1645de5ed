"""What must hold for the GPU arrays of any library. Each with_*.py supplies one library."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import TRANSFORMS, assert_close, input_for, random_array

import fftmod
from fftmod import config

SHAPE = (6, 9, 16)
BUSY_CYCLES = 2_000_000_000  # of the GPU's clock: about a second


def exact(name, values, **arguments):
    wide = values.astype(np.promote_types(values.dtype, np.float64))
    return getattr(np.fft, name)(wide, **arguments)


class ArrayTests:
    """Needs `array_type`, `upload(values)` and `download(array)`."""

    def assert_transforms(self, name, a, values, **arguments):
        result = getattr(fftmod, name)(a, **arguments)
        assert isinstance(result, self.array_type)
        result = self.download(result)
        assert result.dtype == getattr(np.fft, name)(values, **arguments).dtype
        assert_close(result, exact(name, values, **arguments))
        np.testing.assert_array_equal(self.download(a), values)

    @pytest.mark.parametrize("precision", "fd")
    @pytest.mark.parametrize("name", TRANSFORMS)
    def test_result_is_numpys_in_the_callers_type(self, name, precision):
        values = input_for(name, SHAPE, precision)
        self.assert_transforms(name, self.upload(values), values, norm="ortho")

    @pytest.mark.parametrize("dtype", ["?", "u1", "i2", "i8", "f2", "f4"])
    def test_real_and_integer_input_is_converted(self, dtype):
        values = random_array(SHAPE, dtype)
        self.assert_transforms("fft", self.upload(values), values, n=12, axis=1)

    @pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
    def test_shift_is_exact(self, name):
        values = random_array(SHAPE, np.complex64)
        result = getattr(fftmod, name)(self.upload(values))
        assert isinstance(result, self.array_type)
        np.testing.assert_array_equal(self.download(result), getattr(np.fft, name)(values))

    def test_empty_batch_gives_an_empty_result(self):
        result = fftmod.rfft(self.upload(np.zeros((0, 16), np.float32)))
        assert tuple(result.shape) == (0, 9)

    def test_result_outlives_its_input_and_its_plan(self):
        values = random_array(SHAPE, np.complex64)
        result = fftmod.ifft2(fftmod.fft2(self.upload(values)))
        config.get_plan_cache().clear()
        assert_close(self.download(result), values)

    def test_cpu_back_end_refuses_it(self):
        a = self.upload(random_array(16, np.complex64))
        with config.options(backend="cpu"), pytest.raises(TypeError):
            fftmod.fft(a)


class WritableArrayTests(ArrayTests):
    def test_out_is_filled_and_returned(self):
        values = random_array(SHAPE, np.complex64)
        a, out = self.upload(values), self.upload(np.zeros_like(values))
        assert fftmod.fft2(a, out=out) is out
        assert fftmod.ifft(a, out=a) is a
        assert_close(self.download(out), exact("fft2", values))
        assert_close(self.download(a), exact("ifft", values))


class ViewTests(WritableArrayTests):
    """For a library in which slices share memory."""

    @pytest.mark.parametrize("index", [np.s_[1:], np.s_[..., 1:], np.s_[::2, 1:, ::3], np.s_[:, 4]])
    @pytest.mark.parametrize("name", ["fft", "rfft", "irfft2", "rfftn"])
    def test_slices_are_read_where_they_lie(self, name, index):
        values = input_for(name, (6, 9, 17), "f")
        self.assert_transforms(name, self.upload(values)[index], values[index])

    def test_gaps_in_out_are_spared(self):
        values = random_array((9, 16), np.complex64)
        whole = self.upload(np.full((9, 32), 7, np.complex64))
        fftmod.fft(self.upload(values), out=whole[:, 1::2])
        whole = self.download(whole)
        assert_close(whole[:, 1::2], exact("fft", values))
        assert (whole[:, ::2] == 7).all()


class StreamTests(ViewTests):
    """For a library with a current stream, and arithmetic on its arrays.

    Needs `new_stream()`, a context that does not wait for the default stream; and `keep_busy()` and
    `is_busy()`, for the current stream.
    """

    shape_with_work_area = (64, 10007)

    def test_call_follows_the_streams_work_and_does_not_wait_for_it(self):
        values = random_array((64, 1025), np.complex64)
        with self.new_stream():
            a = self.upload(values)
            self.download(fftmod.irfft2(a * 1) * 1)  # planning and loading kernels may wait
            self.keep_busy()
            result = fftmod.irfft2(a * 2) * 4
            assert self.is_busy()
            assert_close(self.download(result), 8 * exact("irfft2", values))

    def test_input_may_be_freed_and_its_memory_reused_at_once(self):
        values = random_array((64, 1025), np.complex64)
        with self.new_stream():
            a = self.upload(values)
            self.download(fftmod.irfft(a * 1))
            self.keep_busy()
            result = fftmod.irfft(a * 2)
            successors = [a * 0 for _ in range(4)]
            assert_close(self.download(result), 2 * exact("irfft", values))
            assert not any(self.download(successor).any() for successor in successors)

    def test_threads_share_one_plan_on_their_own_streams(self):
        def work(seed):
            values = random_array(self.shape_with_work_area, np.complex64, seed)
            with self.new_stream():
                a = self.upload(values)
                results = [fftmod.ifft(a) for _ in range(20)]
                first, *others = map(self.download, results)
            assert_close(first, exact("ifft", values))
            assert all(np.array_equal(first, other) for other in others)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))

    @staticmethod
    def refusal_of(function, *arguments, **keywords):
        """The message with which the call is refused, or None if it is made."""
        try:
            function(*arguments, **keywords)
        except (RuntimeError, ValueError) as error:
            return str(error)
        return None
