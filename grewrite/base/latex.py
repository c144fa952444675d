"""A user's text, such that LaTeX sets it as it is."""

import re
import unicodedata

from grewrite.base.text import printable

_LATEX = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "-": "-{}",
}
_GREEK_LOOKALIKES = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
_GREEK_SPELLINGS = {"lamda": "lambda", "Lamda": "Lambda", "final sigma": "varsigma"}


def _latex_character(character: str) -> str:
    """pdfLaTeX has no Greek letters in text."""
    if character in _GREEK_LOOKALIKES:
        return _GREEK_LOOKALIKES[character]
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER ((?:FINAL )?\w+)", unicodedata.name(character, "")):
        name = greek[2].lower() if greek[1] == "SMALL" else greek[2].capitalize()
        if "Α" <= character <= "ω":
            return f"\\ensuremath{{\\{_GREEK_SPELLINGS.get(name, name)}}}"
    if "₀" <= character <= "₉":
        return f"\\ensuremath{{_{unicodedata.digit(character)}}}"
    return _LATEX.get(character, character)


def latex_text(name: object) -> str:
    return "".join(map(_latex_character, printable(str(name))))
