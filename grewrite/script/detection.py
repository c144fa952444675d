"""Which format a file is in. Several tools use .dag and .txt, so those are told by how they open."""

import os
import re

from grewrite.base.errors import GrewriteError, Source, code
from grewrite.formats import registry as formats
from grewrite.script import words
from grewrite.syntax import tree
from grewrite.syntax.parser import parse

_OPENING = 4000  # characters
_SIGNS = {
    "tetrad": r"(?im)^\s*+graph nodes:",
    "bif": r"(?m)^\s*+(?:network\s[^{\n]*+\s*+\{|variable\s++\S++\s*+\{\s*+type\b)",
    "bnlearn": r"""(?m)^(?:\[1\] )?["']?\[[^\[\]\n]++\](?:\[|["']?\s*+\Z)""",
    "graphml": r"<graphml\b",
    "gml": r"(?m)^\s*+graph\s*+\[",
    "dagitty": r"""\bdagitty\s*+\(\s*+['"]|\A\s*+(?:\S++ ++[EOUAS01]++(?: ++@\S++)?+ *+\n){2}""",
    "lavaan": r"""(?m)^\s*+[\w.]++\s*+(?:<-|=)\s*+['"][^'"]*~""",
    "json": r'\A\s*+\{\s*+"\w++"\s*+:',
    "csv": r"""(?im)^["']?(?:from|source|to|target)["']?\s*+[,;\t]|\A(?:"")?[,;\t]|\A"[^"\n]*+"[ ,;\t]\"""",
}
_SIGN_UNDER_DAG = r"(?m)^\[|Nodes:"  # bnlearn's and Tetrad's files, which are often called .dag or .txt
_GRAPH_HEADER = r"(?i)(?:dag|mag|pag|graph)\b[^{\n]*+\s*+\{"
_DOT_HEADER = r"(?im)^\s*+(?:strict\s++)?(?:di)?graph\b[^{\n~]*+\s*+\{"

# What we know to be something else, with the way to make it readable.
_UNREADABLE = {
    ".rds .rda .rdata": ("R's own data", "in R, write it with `write.csv`, or a graph with `cat(g, file = ...)`"),
    ".xls .ods .numbers": ("a workbook of another sort than .xlsx", "save it as .xlsx or CSV"),
    ".sas7bdat .xpt .feather .pkl .pickle .mat .npy .npz": ("another program's data", "export it as CSV"),
    ".net .dne .neta .dsc .xdsl .xmlbif .bifxml .gexf .xml .rdf": (
        "a network in a format that we do not read",
        "export it as BIF, DOT or GraphML",
    ),
    ".svg .png .pdf .jpg .jpeg .gif .mmd .mermaid .tex .tikz": ("a picture", "load the model that it was drawn from"),
    ".doc .docx .rtf .odt .html .htm": ("a document", "copy the model into a plain text file"),
    ".zip .bz2 .xz .7z .tar .zst": ("an archive", "unpack it; only .gz is read as it is"),
}


def _unpacked_name(name: str) -> str:
    return re.sub(r"(?i)\.gz\Z", "", name)


def require_readable_type(name: str) -> None:
    extension = os.path.splitext(_unpacked_name(name))[1].lower()
    for extensions, (what, advice) in _UNREADABLE.items():
        if extension in extensions.split():
            raise GrewriteError(f"{code(name)} is {what}, which cannot be loaded", help=advice)


def format_of(source: Source) -> str:
    known = formats.by_extension(_unpacked_name(source.name))
    if known and known != "dag":
        return known
    opening = source.text[:_OPENING]
    if "{" in opening and (found := _graph_notation(source, is_dag=known == "dag")):
        return found
    if known is None or re.search(_SIGN_UNDER_DAG, opening):
        signed = next((format for format, sign in _SIGNS.items() if re.search(sign, opening)), None)
        if signed and not _is_script(source.text):
            return signed
    return "dag"


def _graph_notation(source: Source, is_dag: bool) -> str | None:
    """dagitty or DOT, if there is nothing around the graphs but titles. With statements, it is a script."""
    opening = source.text[:_OPENING]
    if not re.search(_GRAPH_HEADER, opening):
        return None
    if re.search(_DOT_HEADER, opening) and "<->" not in source.text:
        return None if _is_script(source.text) else "dot"
    from grewrite.formats.dagitty import graphs_in

    outside = []
    position = 0
    try:
        for header, braces in graphs_in(source):
            outside.append(source.text[position : header.start()])
            position = braces.end
    except GrewriteError:  # perhaps only a quoted name that looks like a header
        return None if _is_script(source.text) else "dagitty"
    after = re.sub(r"(?:#|//)[^\n]*+", "", source.text[position:]).strip("'\"); \t\n")
    if not outside or (after and is_dag):  # a mistyped query must not pass for a caption
        return None
    return None if any(map(_is_script, "\n".join([*outside, after]).splitlines())) else "dagitty"


def _is_script(text: str) -> bool:
    try:
        statements = parse(Source("", text))
    except GrewriteError:
        return bool(re.match(r"\s*+(?:model|transform)\s++\w++\s*+[{(]", text))
    return not all(map(_could_be_a_title, statements))


def _could_be_a_title(statement: tree.Statement) -> bool:
    """A few words parse as a query, but not as one that there is."""
    return isinstance(statement, tree.Output) and tree.as_call(statement.value).name.text not in words.known()
