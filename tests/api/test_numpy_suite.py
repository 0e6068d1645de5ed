"""All of NumPy's own FFT tests, on the back end that this run has chosen."""

from support.numpy_suite import run_numpy_suite

from fftmod import config


def test_numpys_own_tests_pass(tmp_path):
    backend = config.get_options()["backend"]
    patience = {"timeout": None} if backend == "opencl" else {}  # it compiles for every length
    assert run_numpy_suite(tmp_path, FFTMOD_BACKEND=backend, **patience) > 1000
