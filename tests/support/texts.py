"""Strategies for text that is near enough to a parser's language to get deep into it."""

from hypothesis import strategies as st


def jumbles(*pieces, longest=12):
    """The pieces in any order, with stray characters and numbers between them."""
    known = st.sampled_from(pieces)
    stray = st.text(max_size=2) | st.integers(0, 99_999).map(str) | st.sampled_from(" ,.:，。\n")
    return st.lists(st.booleans().flatmap(lambda odd: stray if odd else known), max_size=longest).map("".join)


def full_width(text):
    return text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)})
