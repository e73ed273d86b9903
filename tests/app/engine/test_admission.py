from contextlib import ExitStack

import pytest

from app.engine.admission import Admission
from model.errors import BusyError


def fill(admission, stack, work):
    """Admit requests of this work until one is refused, and say how many got in."""
    for count in range(10_000):
        try:
            stack.enter_context(admission.admit(work))
        except BusyError:
            return count
    raise AssertionError("nothing was refused")


def test_the_queue_holds_its_seconds_at_the_pace_that_was_measured():
    admission = Admission(seconds=10, pace=1e-3)
    with ExitStack() as stack:
        assert fill(admission, stack, 30) == 333
    admission.observe(work=10_000, seconds=30)
    with ExitStack() as stack:
        assert fill(admission, stack, 30) == 111


def test_one_request_of_any_size_has_room_and_long_ones_leave_some_for_short_ones():
    admission = Admission(seconds=10, pace=1e-3)
    with ExitStack() as stack:
        assert fill(admission, stack, 999) == 9
        assert fill(admission, stack, 10) == 100
    with ExitStack() as stack:
        fill(admission, stack, 10)
        stack.enter_context(admission.admit(10**6))
        with pytest.raises(BusyError) as refusal:
            stack.enter_context(admission.admit(10**6))
    assert refusal.value.retry_after > 10
