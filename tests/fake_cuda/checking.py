"""What the double's own suites share. tests/gpu/test_fake_cuda.py runs them."""

from contextlib import contextmanager

import pytest

from . import control


@pytest.fixture(autouse=True)
def clean_device():
    with control.on_device(0):
        yield
        try:
            control.finish()
        finally:
            control.clear_sticky_error()
            violations = control.take_violations()
    assert violations == []


@contextmanager
def refused(status, reason):
    """The block must end in a call that returns `status`, with one violation that says `reason`."""
    with pytest.raises(control.StatusError) as failure:
        yield
    violations = control.take_violations()
    control.clear_sticky_error()
    assert failure.value.status == status
    assert len(violations) == 1
    assert reason in violations[0]


def order_after(waiting, leading):
    event = control.create("cuEventCreate", 2)
    control.call("cuEventRecord", event, leading)
    control.call("cuStreamWaitEvent", waiting, event, 0)
    control.call("cuEventDestroy_v2", event)
