from unittest.mock import Mock

from model.caching import MAX_CACHED_LENGTH, cache_short


def test_a_long_word_is_not_kept():
    count = Mock(side_effect=len)
    cached = cache_short(count, entries=4)
    words = ["a" * MAX_CACHED_LENGTH, "a" * (MAX_CACHED_LENGTH + 1)] * 2
    assert [*map(cached, words)] == [*map(len, words)]
    assert count.call_count == 3
