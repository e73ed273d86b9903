import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.budget import Budget, Reservation
from model.errors import BusyError


def reserve(budget, size):
    reservation = Reservation(budget)
    reservation.resize(size)
    return reservation


def test_large_reservations_leave_room_for_small_ones():
    budget = Budget(1000)
    with reserve(budget, budget.largest):
        with pytest.raises(BusyError):
            reserve(budget, 10)
        assert reserve(budget, 9).size == 9
    assert budget.used == 9


def test_the_longest_stalled_are_evicted_and_only_if_that_makes_room():
    budget, evicted = Budget(1000), []
    for name, patience in (("second", -1), ("first", -2), ("not yet", 60)):
        reserve(budget, 300).allow_eviction(patience, lambda name=name: evicted.append(name))
    with pytest.raises(BusyError):
        reserve(budget, 700)
    assert evicted == []
    reserve(budget, 200)
    assert (evicted, budget.used) == (["first"], 800)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 1200), st.booleans())))
def test_the_books_always_balance(steps):
    budget = Budget(1000)
    held = [Reservation(budget) for _ in range(5)]
    for index, size, evictable in steps:
        before = held[index].size
        try:
            held[index].resize(size)
        except BusyError:
            assert size > held[index].size == before
        if evictable:
            held[index].allow_eviction(0, lambda: None)
        assert sum(each.size for each in held) == budget.used <= budget.capacity
