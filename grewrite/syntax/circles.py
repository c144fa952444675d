"""Whether an `o` beside an edge is a circle mark or a node of that name."""

import re

NODE_FOLLOWS = ("why", "assert", "not", "drop", "mark")  # so in `why o->b`, the `o` is a node

_NAME_ENDS = re.compile(r"""(?:[\w."`}]|[^\x00-\x7f\s])\Z""")
_NAME_BEGINS = re.compile(r"""[^\S\n]*+(?:[\w."`{]|[^\x00-\x7f\s])""")
_NAME_GOES_ON = re.compile(r"[\w.]|[^\x00-\x7f\s]")
_WORD_BEFORE_A_NODE = re.compile(rf"(?<![\w.])(?:{'|'.join(NODE_FOLLOWS)})\Z")
_LONGEST_WORD = max(map(len, NODE_FOLLOWS))


def is_circle_edge(text: str, previous_end: int, start: int, end: int) -> bool:
    """For a spelling such as `o->` or `<-o`: it is an edge only between two names or groups on one line."""
    is_between = _NAME_ENDS.match(text, max(previous_end - 1, 0), previous_end) and _NAME_BEGINS.match(text, end)
    begins_a_name = text[end - 1] == "o" and _NAME_GOES_ON.match(text, end)
    is_a_node = text[start] == "o" and _WORD_BEFORE_A_NODE.search(
        text, max(previous_end - _LONGEST_WORD, 0), previous_end
    )
    return bool(is_between) and not begins_a_name and not is_a_node


def first_part(spelling: str) -> str:
    """Of such a spelling that is no edge: the node `o`, or the operator before it."""
    return spelling[0] if spelling[0] in "o*" else spelling[:-1]
