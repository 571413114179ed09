import pytest

from voicebooth.core.errors import InvalidInput
from voicebooth.core.pairs import distinct_pairs, read_pairs


def test_a_pair_is_split_at_its_first_mark():
    typed = [" Gepard = http://host:1/?a=b ", "key=c2VjcmV0=="]
    expected = [("gepard", "http://host:1/?a=b"), ("key", "c2VjcmV0==")]
    assert read_pairs(typed, "--engine", "MODEL=URL") == expected


@pytest.mark.parametrize("typed", ["s3cret", "s3cret=", "=s3cret", "gepard:s3cret"])
def test_what_is_not_a_pair_is_refused_by_its_place_and_never_repeated(typed):
    with pytest.raises(InvalidInput, match="KEYS takes MODEL=KEY, and entry 2 has") as refused:
        read_pairs(["a=b", typed], "KEYS", "MODEL=KEY")
    assert "s3cret" not in refused.value.message


def test_a_name_may_be_repeated_only_with_the_same_value():
    assert distinct_pairs(["a=1", "A = 1"], "KEYS", "MODEL=KEY") == [("a", "1")]
    with pytest.raises(InvalidInput, match="gives a twice") as refused:
        distinct_pairs(["a=s3cret", "a=other"], "KEYS", "MODEL=KEY")
    assert "s3cret" not in refused.value.message
