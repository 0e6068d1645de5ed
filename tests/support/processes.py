"""Scripts that watch their own process: its threads and its memory."""

import os
import sys
import textwrap

import pytest

from support import (
    run_script,
)

thorough = pytest.mark.skipif(not os.environ.get("ALL_RUN_TESTS"), reason="for `make test-run`")

counts_threads = pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="reads /proc")

COUNT_THREADS = """
import os

def thread_ids():
    return set(os.listdir("/proc/self/task"))

def thread_count():
    return len(thread_ids())
"""


def on_cpu(script, prelude=COUNT_THREADS):
    """NumPy's own threads are kept out of the counts."""
    settings = {"FFTMOD_BACKEND": "cpu", "FFTMOD_NUM_THREADS": "3", "OPENBLAS_NUM_THREADS": "1"}
    process = run_script(prelude + textwrap.dedent(script), **settings)
    assert process.stderr == ""
    return process.stdout


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

MEASURE = """
    def megabytes(field):
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith(field)) / 1024
"""
