"""Quotes, comments and rows of the wrong length."""

import pytest

from tests.support.reading import assert_read_as, assert_refused


def test_prose_is_a_comment_and_a_quoted_name_is_none(folder):
    assert_read_as(folder("m.csv", 'from,to\n"# kids",y\n# a remark, in prose\nx,y'), '"# kids" -> y <- x')


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("from,to\na,b\nb,c,d", "m.csv:3"),
        ("from,to\na,b,0.5\nb,c,2", "3 cells"),
        ('from,to,note\na,b,"see\nb,c,ok', "m.csv:2"),
        ("from,to\n# of kids,y\nx,y", "either a comment"),
        ("from,to\nx,y\n#a,b", "m.csv:3"),
        ("from to weight\na    b  1\nc       2\nd    e  3\nf    g  4", "does not say which"),
    ],
)
def test_what_is_refused(folder, text, words):
    assert_refused(folder("m.csv", text), words)
