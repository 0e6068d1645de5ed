"""fftmod against numpy.fft: a grid, and seeded random calls, on every engine."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    COMPLEX_DTYPES,
    LAYOUTS,
    MANY_AXES,
    NORMS,
    ONE_AXIS,
    REAL_DTYPES,
    REAL_INPUT,
    REAL_RESULT,
    TRANSFORMS,
    assert_close,
    assert_matches_numpy,
    input_for,
    random_array,
)

import fftmod

pytestmark = pytest.mark.usefixtures("engine")


def dtypes_for(name):
    return REAL_DTYPES if name in REAL_INPUT else COMPLEX_DTYPES + REAL_DTYPES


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


@st.composite
def calls(draw):
    name = draw(st.sampled_from(TRANSFORMS))
    ndim = draw(st.integers(1, 5))
    lengths = st.integers(1, {1: 700, 2: 50, 3: 14}.get(ndim, 6))
    shape = draw(st.tuples(*[lengths] * ndim))
    dtypes = dtypes_for(name)
    dtype = draw(st.sampled_from([d for d in dtypes if d.char in "fdFD"]) | st.sampled_from(dtypes))
    layout = draw(st.sampled_from(sorted(LAYOUTS)))
    a = LAYOUTS[layout](random_array(shape, dtype, seed=draw(st.integers(0, 99))))
    a = a.transpose(draw(st.permutations(range(ndim))))

    axis = st.integers(0, ndim - 1)
    axes = draw(st.lists(axis, min_size=1, max_size=5 if name in MANY_AXES else 1, unique=True))
    axes = [i - ndim * draw(st.booleans()) for i in axes]
    s = [draw(lengths) for _ in axes]
    if draw(st.booleans()) and not (name in REAL_RESULT and a.shape[axes[-1]] == 1):
        s = None
    where = {"s": s, "axes": axes} if name in MANY_AXES else {"n": s and s[0], "axis": axes[0]}
    return name, a, where | {"norm": draw(st.sampled_from(NORMS))}


@settings(max_examples=250)
@given(call=calls(), out_layout=st.sampled_from(sorted(LAYOUTS)))
def test_random_calls(call, out_layout):
    name, a, arguments = call
    result = assert_matches_numpy(name, a, **arguments)
    out = LAYOUTS[out_layout](np.full_like(result, np.nan))
    assert getattr(fftmod, name)(a, **arguments, out=out) is out
    assert_close(out, result)
