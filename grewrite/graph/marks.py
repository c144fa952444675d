"""An edge is two marks, one at each end. This module alone knows which marks there are.

A letter is an edge as it reads from one of its ends: `->` and `<-` are two letters for one edge, each the
mirror image of the other. An edge is stored under one of its letters, and a symmetric one from its smaller node.
"""

from itertools import product

from grewrite.base.errors import GrewriteError, code, listed

Letters = frozenset[int]

TAIL, HEAD, CIRCLE = MARKS = "-", ">", "o"
ANY = "*"  # in a pattern

_STORED_ENDS = [(TAIL, HEAD), (HEAD, HEAD), (TAIL, TAIL), (CIRCLE, HEAD), (CIRCLE, CIRCLE), (CIRCLE, TAIL)]
_SHORT_SPELLINGS = {"-->": "->", "<--": "<-", "---": "--"}


def _spelling(near: str, far: str) -> str:
    full = f"{'<' if near == HEAD else near}-{far}"
    return _SHORT_SPELLINGS.get(full, full)


# By letter: the marks at its near and its far end, its spelling, and its mirror image.
ENDS = (*_STORED_ENDS, *((far, near) for near, far in _STORED_ENDS if near != far))
SPELLING = tuple(_spelling(*ends) for ends in ENDS)
MIRROR = tuple(ENDS.index((far, near)) for near, far in ENDS)

LETTERS = range(len(ENDS))
STORED = range(len(_STORED_ENDS))
LETTER = {spelling: letter for letter, spelling in enumerate(SPELLING)}
ARROW, BACK, DASHED, LINE, CIRCLES = (LETTER[spelling] for spelling in ("->", "<-", "<->", "--", "o-o"))
WITH_A_CIRCLE = frozenset(letter for letter in LETTERS if CIRCLE in ENDS[letter])


def _matching(near: str, far: str) -> Letters:
    return frozenset(letter for letter in LETTERS if near in (ANY, ENDS[letter][0]) and far in (ANY, ENDS[letter][1]))


# What a rule may write between two variables, such as `*->`, with the letters that it matches.
PATTERNS = {_spelling(*ends): _matching(*ends) for ends in product((*MARKS, ANY), repeat=2)}


def ends_of(pattern: str) -> tuple[str, str]:
    """The marks at its near and its far end, of which either may be ANY."""
    return next((near, far) for near, far in product((*MARKS, ANY), repeat=2) if _spelling(near, far) == pattern)


def is_symmetric(letter: int) -> bool:
    return MIRROR[letter] == letter


def mirrored(letters: Letters) -> Letters:
    return frozenset(MIRROR[letter] for letter in letters)


def has_head_near(letter: int) -> bool:
    return ENDS[letter][0] == HEAD


def has_head_far(letter: int) -> bool:
    return ENDS[letter][1] == HEAD


def as_stored(first: int, letter: int, second: int) -> tuple[int, int, int]:
    """The same edge between two node ids, the way round in which it is stored."""
    is_backwards = first > second if is_symmetric(letter) else letter not in STORED
    return (second, MIRROR[letter], first) if is_backwards else (first, letter, second)


def letter_of(spelling: str) -> int:
    if not isinstance(spelling, str) or spelling not in LETTER:
        raise GrewriteError(f"{code(spelling)} is not a kind of edge", help=f"the edges are {listed(SPELLING, 20)}")
    return LETTER[spelling]
