import json
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.http.forms import find_urlencoded, parse_json
from model.errors import SizeError

AWKWARD = st.text('\\",[{a')


@given(st.lists(AWKWARD, min_size=2, max_size=9))
def test_json_values_are_counted_whatever_their_strings_hold(texts):
    encoded = json.dumps({"text": texts}).encode()
    assert parse_json(encoded, len(texts) + 1) == {"text": texts}
    with pytest.raises(SizeError):
        parse_json(encoded, len(texts))


@given(st.dictionaries(st.sampled_from(["key", "api_key", "keys", "q"]), st.text(max_size=20)))
def test_one_field_is_found_without_the_others(fields):
    assert find_urlencoded(urlencode(fields).encode(), "key") == fields.get("key", "")
