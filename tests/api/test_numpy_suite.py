"""NumPy's own installed FFT tests, with fftmod's functions in the place of NumPy's."""

from pathlib import Path

import numpy as np
from support import run_script

from fftmod import config


def test_numpys_own_tests_pass(tmp_path):
    (tmp_path / "pytest.ini").touch()  # keeps this project's settings out of it
    options = ["-q", "--noconftest", "-p", "no:cacheprovider", "-c", str(tmp_path / "pytest.ini")]
    script = f"""
        import pytest
        for name in set(np.fft.__all__) - {{"test"}}:
            setattr(np.fft, name, getattr(fftmod, name))
        assert pytest.main({[*options, str(Path(np.fft.__file__).parent / "tests")]!r}) == 0
        assert fftmod.config.get_plan_cache().misses > 1000
    """
    process = run_script(script, FFTMOD_BACKEND=config.get_options()["backend"])
    assert " passed" in process.stdout
