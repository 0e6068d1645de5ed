"""fftmod against numpy.fft: a grid of calls, on every engine."""

import itertools

import numpy as np
import pytest
from support import (
    LAYOUTS,
    NORMS,
    ONE_AXIS,
    TRANSFORMS,
    assert_matches_numpy,
    dtypes_for,
    input_for,
    random_array,
)

pytestmark = pytest.mark.usefixtures("engine")


@pytest.mark.parametrize("name", TRANSFORMS)
def test_every_dtype_and_norm(name):
    for dtype, norm in itertools.product(dtypes_for(name), NORMS):
        assert_matches_numpy(name, random_array((3, 5, 6), dtype), norm=norm)


@pytest.mark.parametrize("name", ONE_AXIS)
def test_lone_lines_of_every_kind_of_length(name):
    lengths = [*range(1, 34), 49, 64, 97, 121, 128, 210, 257, 1000, 1024, 2 * 1009, 4096]
    for n, precision in itertools.product(lengths, "fd"):
        assert_matches_numpy(name, input_for(name, n, precision), n=n)


@pytest.mark.parametrize("name", ONE_AXIS)
def test_every_axis_and_layout_cropped_and_padded(name):
    for layout, precision in itertools.product(LAYOUTS.values(), "fd"):
        a = layout(input_for(name, (5, 18, 7), precision))
        for axis, n in itertools.product((0, 1, -1), (None, 1, 4, 23, 40)):
            assert_matches_numpy(name, a, n=n, axis=axis)


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
def test_every_ordered_choice_of_axes(name):
    choices = [axes for k in (1, 2, 3, 4) for axes in itertools.permutations(range(4), k)]
    for axes, layout in zip(choices, itertools.cycle(LAYOUTS.values())):
        a = layout(input_for(name, (4, 3, 6, 5)))
        assert_matches_numpy(name, a, axes=axes)
        assert_matches_numpy(name, a, s=(7, 2, -1, 8)[: len(axes)], axes=axes, norm="ortho")


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
@pytest.mark.filterwarnings("ignore:Passing an array containing:DeprecationWarning")
def test_repeated_axes_apply_in_numpys_order(name):
    if name == "rfftn" and np.lib.NumpyVersion(np.__version__) < "2.3.0":
        pytest.skip("early NumPy 2 took rfftn's complex axes in the other order")
    a = input_for(name, (6, 7))
    for axes in itertools.product((0, 1), repeat=3):
        for s in (None, (4, 9, 5), (-1, 10, -1), (None, 9, None)):
            assert_matches_numpy(name, a, s=s, axes=axes, norm="forward")


@pytest.mark.parametrize(
    ("name", "shape", "arguments"),
    [
        ("fft", (70000,), {}),
        ("irfft", (40001,), {}),
        ("rfft", (300, 250), {"axis": 0, "n": 301}),
        ("hfft", (700, 65), {}),
        ("ifft2", (260, 270), {}),
        ("rfftn", (40, 42, 45), {}),
        ("irfftn", (40, 42, 23), {"s": (44, 40, 45), "axes": (0, 1, 2)}),
    ],
)
def test_arrays_large_enough_to_share_among_threads(name, shape, arguments):
    for precision in "fd":
        assert_matches_numpy(name, input_for(name, shape, precision), **arguments)


@pytest.mark.parametrize("name", TRANSFORMS)
def test_broadcast_input(name):
    for shape in ((1, 12), (9, 1), ()):
        assert_matches_numpy(name, np.broadcast_to(input_for(name, shape), (9, 12)))
