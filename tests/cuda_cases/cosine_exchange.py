"""Cosine transforms and filters of each library's arrays, on its stream. Needs two devices."""

import scipy.fft
from exchange import VALUES, every_producer, on_a_stream_and_leaving_nothing_behind  # noqa: F401
from fake_cuda import control
from producers import RESULT_TYPES, CuPyArray, stream_named
from support import assert_close

from fftmod import _core, scipy_fft, spectral_filter


@every_producer
def test_cosine_transform_stays_on_the_callers_gpu_and_in_its_library(producer):
    result = scipy_fft.dctn(producer.like(VALUES, 1))
    assert type(result) is RESULT_TYPES[producer]
    assert_close(result.get(), scipy.fft.dctn(VALUES))


def test_a_captured_cosine_transform_replays():
    a, out, stream = CuPyArray.like(VALUES), CuPyArray.like(VALUES), stream_named("caller")
    kind = _core.REAL_TO_REAL | 2 * _core.TRIG_TYPE_UNIT
    _core.transform_axes(kind, False, a, None, None, None, CuPyArray.like(VALUES))
    with control.on_device():
        with control.capturing(stream) as graph:
            _core.transform_axes(kind, False, a, None, None, None, out)
        graph.launch(stream)
    assert_close(out.get(), scipy.fft.dctn(VALUES))


def test_a_captured_filter_replays():
    values = VALUES.astype(complex)
    a, response, out = (CuPyArray.like(values) for _ in range(3))
    stream = stream_named("caller")
    spectral_filter(a, response, out=CuPyArray.like(values))
    with control.on_device():
        with control.capturing(stream) as graph:
            spectral_filter(a, response, out=out)
        graph.launch(stream)
    assert_close(out.get(), scipy.fft.ifftn(scipy.fft.fftn(values) * values))
