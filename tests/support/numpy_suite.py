"""NumPy's own installed FFT tests, with fftmod's functions in the place of NumPy's."""

from pathlib import Path

import numpy as np

from support import run_script


def run_numpy_suite(folder, selection="", **keywords):
    """Runs those that match `selection`, and gives how many plans they made."""
    (folder / "pytest.ini").touch()  # keeps this project's settings out of it
    options = ["-q", "--noconftest", "-p", "no:cacheprovider", "-c", str(folder / "pytest.ini")]
    options += ["-k", selection, str(Path(np.fft.__file__).parent / "tests")]
    script = f"""
        import pytest
        for name in set(np.fft.__all__) - {{"test"}}:
            setattr(np.fft, name, getattr(fftmod, name))
        assert pytest.main({options!r}) == 0
        print(fftmod.config.get_plan_cache().misses)
    """
    output = run_script(script, **keywords).stdout
    assert " passed" in output
    return int(output.split()[-1])
