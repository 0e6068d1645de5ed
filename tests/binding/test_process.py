"""Living in someone else's process: references, the GIL, signals, fork and exit."""

import shutil
from pathlib import Path

from support import run_python

import fftmod


def test_importing_the_unbuilt_sources_says_what_to_do(tmp_path):
    sources = Path(fftmod.__file__).parent
    built = shutil.ignore_patterns("*.so", "*.pyd")
    # Wine 8 lacks the system call behind the default way to copy.
    shutil.copytree(sources, tmp_path / "fftmod", ignore=built, copy_function=shutil.copy)
    # -S keeps an editable install from supplying the extension.
    process = run_python("-SPc", "import fftmod", check=False, PYTHONPATH=str(tmp_path))
    assert "not built for this Python" in process.stderr
