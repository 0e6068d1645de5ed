"""fftmod against numpy.fft on seeded random calls. No other test needs hypothesis."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import (
    LAYOUTS,
    MANY_AXES,
    NORMS,
    REAL_RESULT,
    TRANSFORMS,
    assert_close,
    assert_matches_numpy,
    dtypes_for,
    random_array,
)

import fftmod

pytestmark = pytest.mark.usefixtures("engine")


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


@settings(
    max_examples=250,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(call=calls(), out_layout=st.sampled_from(sorted(LAYOUTS)))
def test_random_calls(call, out_layout):
    name, a, arguments = call
    result = assert_matches_numpy(name, a, **arguments)
    out = LAYOUTS[out_layout](np.full_like(result, np.nan))
    assert getattr(fftmod, name)(a, **arguments, out=out) is out
    assert_close(out, result)
