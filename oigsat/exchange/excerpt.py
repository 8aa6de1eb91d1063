"""One file that checks a certificate, made of just those parts of the checker that it needs.

The certificate's words select rules from the checker's tables. The file has those rules, the
command, and every definition that they use, each copied as it stands.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from inspect import getsource
from itertools import chain
from typing import Any

from oigsat.checks import PARTS
from oigsat.checks.rules import Rules

_CALL_OF_A_TWIN = re.compile(r"quickly\((\w+)\)")
_HEAD = '"""`python -I -S THIS_FILE CERTIFICATE` exits with 0 just if the certificate is valid."""'


@dataclass(frozen=True)
class Definition:
    """A statement at the top of a part. Its ``text`` begins with the comments above it."""

    part: str
    text: str
    is_block: bool
    defines: frozenset[str]
    uses: frozenset[str]


def excerpt_for(certificate: Any) -> str:
    """The text of a checker for this certificate."""
    words = set(_words_of(certificate))
    # Only a tree has so many graphs that the definitions alone are too slow.
    has_twins, start = "trees" in words, "main_in_whole" if "proof" in words else "main"
    modules = [import_module(f"oigsat.checks.{part}") for part in PARTS]
    sources = {str(module.__doc__).splitlines()[0]: getsource(module) for module in modules}
    if not has_twins:
        sources = {part: _CALL_OF_A_TWIN.sub(r"\1", text) for part, text in sources.items()}
    definitions = [each for part, text in sources.items() for each in definitions_in(part, text)]
    # A rule is wanted once its table is, and a twin once its definition is.
    follows = defaultdict[str, set[str]](set)
    for name, value in chain.from_iterable(vars(module).items() for module in modules):
        if isinstance(value, Rules):
            rules = (rule for word in words for _, rule in value.rules.get(word, ()))
            follows[name].update(rule.__name__ for rule in rules)
        elif has_twins and name.startswith("quick_"):
            follows[name.removeprefix("quick_")].add(name)
    for definition in definitions:
        for name in definition.defines:
            follows[name] |= definition.uses
    wanted = _reached(start, follows)
    kept = [definition for definition in definitions if definition.defines & wanted]
    body = _joined(kept).replace("IS_EXCERPT = False", "IS_EXCERPT = True")
    end = f'if __name__ == "__main__":\n    sys.exit({start}())'
    return f"{_HEAD}\n\n{_imports(list(sources.values()), wanted)}{body}\n\n\n{end}\n"


def _reached(start: str, follows: defaultdict[str, set[str]]) -> set[str]:
    reached, waiting = set[str](), {start}
    while waiting:
        reached |= waiting
        waiting = {used for name in waiting for used in follows[name]} - reached
    return reached


def definitions_in(part: str, source: str) -> Iterator[Definition]:
    lines, done = source.splitlines(), 0
    for node in ast.parse(source).body:
        text, done = "\n".join(lines[done : node.end_lineno]).strip("\n"), node.end_lineno or 0
        names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
        uses = frozenset(name.id for name in names) - _local_names(node)
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield Definition(part, text, True, frozenset([node.name]), uses)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            stored = (each for target in targets for each in ast.walk(target) if each in names)
            yield Definition(part, text, False, frozenset(map(ast.unparse, stored)), uses)


def _local_names(node: ast.stmt) -> set[str]:
    """The parameters and variables of a function, which may hide a definition of that name."""
    if not isinstance(node, ast.FunctionDef):
        return set()
    inside = list(ast.walk(node))
    variables = (each for each in inside if isinstance(each, ast.Name))
    assigned = {each.id for each in variables if isinstance(each.ctx, ast.Store)}
    return assigned | {each.arg for each in inside if isinstance(each, ast.arg)}


def _words_of(part: dict[str, Any]) -> Iterator[str]:
    """The claims, the kinds of question, the types of evidence, and the options in use."""
    has_options = "kind" in part or "format" in part
    for key, value in part.items():
        if key in ("claim", "kind", "type"):
            yield str(value)
        elif has_options and (value or key != "trees"):
            yield key
        if key == "loss":
            yield value if isinstance(value, str) else "table"
        # These two hold the user's own words.
        if key not in ("class", "loss"):
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, dict):
                    yield from _words_of(item)


def _imports(sources: list[str], wanted: set[str]) -> str:
    """Those of the parts' imports from the standard library that are still used."""
    modules, names = set[str](), defaultdict[str, set[str]](set)
    for node in (node for source in sources for node in ast.parse(source).body):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names if alias.name in wanted)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                if (alias.asname or alias.name) in wanted:
                    names[str(node.module)].add(ast.unparse(alias))
    lines = ["from __future__ import annotations\n", *(f"import {m}" for m in sorted(modules))]
    lines += [f"from {m} import {', '.join(sorted(names[m]))}" for m in sorted(names)]
    return "\n".join(lines)


def _joined(definitions: list[Definition]) -> str:
    """Under a heading for each part, and spaced as in the parts."""
    pieces, last = [], None
    for definition in definitions:
        if last is None or last.part != definition.part:
            pieces.append(f"\n\n\n# ==== {definition.part}\n")
        else:
            pieces.append("\n\n\n" if last.is_block or definition.is_block else "\n")
        pieces.append(definition.text)
        last = definition
    return "".join(pieces)
