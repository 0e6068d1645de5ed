"""The `out` argument: any layout, any dtype that the result casts to, any overlap."""

import itertools

import numpy as np
import pytest
from support import (
    LAYOUTS,
    ONE_AXIS,
    REAL_RESULT,
    TRANSFORMS,
    assert_close,
    input_for,
    random_array,
)

import fftmod


def case(name, shape=(5, 6)):
    a = input_for(name, shape)
    return getattr(fftmod, name), a, getattr(np.fft, name)(a)


@pytest.mark.parametrize("name", TRANSFORMS)
@pytest.mark.usefixtures("engine")
def test_any_layout_is_filled(name):
    function, a, expected = case(name, (4, 19, 6))
    for layout in LAYOUTS.values():
        out = layout(np.full_like(expected, np.nan))
        assert function(a, out=out) is out
        assert_close(out, expected)


@pytest.mark.parametrize("name", TRANSFORMS)
@pytest.mark.usefixtures("engine")
def test_nothing_around_or_between_the_elements_is_written(name):
    function, a, expected = case(name, (19, 10))
    rows, columns = expected.shape
    for step in (1, 2):
        frame = np.full((rows + 2, step * columns + 2), 7, expected.dtype)
        out = function(a, out=frame[1:-1, 1:-1:step])
        assert_close(out, expected)
        out[...] = 7
        assert (frame == 7).all()


@pytest.mark.parametrize("name", TRANSFORMS)
def test_the_result_is_cast_within_its_kind(name):
    function, a, expected = case(name)
    for dtype in "efgFDG" if name in REAL_RESULT else "FG":
        out = function(a, out=np.full(expected.shape, np.nan, dtype))
        assert out.dtype == dtype
        assert_close(out, expected, dtype=float if dtype in "gG" else dtype)
    for dtype in "l?" if name in REAL_RESULT else "ld":
        with pytest.raises(TypeError, match="same_kind"):
            function(a, out=np.zeros(expected.shape, dtype))


@pytest.mark.parametrize("name", TRANSFORMS)
def test_an_unfit_out_is_refused_untouched(name):
    function, a, expected = case(name)
    rows, columns = expected.shape
    for shape in ((rows, columns + 1), (rows - 1, columns), (1, columns), (1, rows, columns), ()):
        out = np.zeros(shape, expected.dtype)
        with pytest.raises(ValueError, match="wrong shape"):
            function(a, out=out)
        assert not out.any()
    with pytest.raises(TypeError, match=r"out must be .*ndarray.*, not list"):
        function(a, out=expected.tolist())
    expected.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        function(a, out=expected)


def test_a_subclass_is_returned_as_it_is(tmp_path):
    function, a, expected = case("fft2")
    out = np.memmap(tmp_path / "out", expected.dtype, "w+", shape=expected.shape)
    assert function(a, out=out) is out
    assert_close(np.asarray(out), expected)


@pytest.mark.parametrize("name", ONE_AXIS)
def test_a_batch_of_one_broadcasts(name):
    function, a, expected = case(name, (1, 6))
    for rows in (0, 3):
        out = np.zeros((rows, expected.shape[1]), expected.dtype)
        assert_close(function(a, out=out), np.broadcast_to(expected, out.shape))


@pytest.mark.parametrize("name", ["fftn", "rfftn", "irfftn"])
@pytest.mark.parametrize("axes", [(0, 1), (1, 1)])
def test_out_works_when_s_resizes_every_axis(name, axes):
    a = input_for(name, (5, 6))
    expected = getattr(np.fft, name)(a, (8, 3), axes)
    out = np.empty_like(expected)
    assert getattr(fftmod, name)(a, (8, 3), axes, out=out) is out
    assert_close(out, expected)


@pytest.mark.parametrize("name", ["fft", "ifft", "fft2", "ifftn"])
@pytest.mark.usefixtures("engine")
def test_in_place(name):
    shapes = [(1, 1), (1, 4096), (19, 30), (3, 101, 8), (2, 70000)]
    for shape, layout in itertools.product(shapes, ("c", "fortran", "reversed", "spread")):
        function, a, expected = case(name, shape)
        a = LAYOUTS[layout](a)
        assert function(a, out=a) is a
        assert_close(a, expected)


@pytest.mark.parametrize("name", ["fft", "ifft2"])
def test_any_overlap_acts_as_if_the_input_were_copied(name):
    views = [
        lambda x: x[:8, :8],
        lambda x: x[:8, :8].T,
        lambda x: x[1:9, :8],
        lambda x: x[:8, 1:9],
        lambda x: x[7::-1, 7::-1],
        lambda x: x[::2, ::2],
        lambda x: x[7:15, 7:15],  # shares one element with the first
    ]
    for view_in, view_out in itertools.product(views, repeat=2):
        memory = random_array((16, 16), complex)
        expected = memory.copy()
        view_out(expected)[...] = getattr(np.fft, name)(view_in(memory))
        getattr(fftmod, name)(view_in(memory), out=view_out(memory))
        assert_close(memory, expected)


def test_real_transforms_within_one_padded_buffer():
    spectrum = np.zeros((6, 5), complex)
    signal = spectrum.view(float)[:, :8]
    signal[...] = original = random_array((6, 8))
    assert_close(fftmod.rfft2(signal, out=spectrum), np.fft.rfft2(original))
    assert_close(fftmod.irfft2(spectrum, out=signal), original)


def test_padding_into_the_inputs_own_buffer_ignores_what_lay_there():
    memory = random_array((3, 12), complex)
    expected = np.fft.fft(memory[:, :7], 12)
    assert_close(fftmod.fft(memory[:, :7], 12, out=memory), expected)


def test_an_out_whose_rows_alias_each_other_is_not_used_as_scratch():
    a = np.zeros((4, 8), complex)
    a[0] = random_array(8, complex)  # so all rows of the result are alike
    out = np.lib.stride_tricks.as_strided(np.zeros(8, complex), (4, 8), (0, 16))
    assert_close(fftmod.fft2(a, out=out), np.fft.fft2(a))
