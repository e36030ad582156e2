"""The features of a word's spelling."""

import pytest

from spacy_stackprop.data.spelling import ALL_MARKS, GROUPS, Features, characters


@pytest.mark.parametrize("pair", [("’s", "'s"), ("“", '"'), ("cafe\u0301", "café")])
def test_ways_to_type_a_word_have_the_same_features(pair):
    for extract in Features(ALL_MARKS), characters, *GROUPS.values():
        assert len(set(map(extract, pair))) == 1
