"""What a program can reach: names, parameters, attributes, flags and JSON keys.

``python tests/surface.py`` prints it. tests/data/surface.json has the part of it that is promised:
what a release had, and its manual showed.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import tempfile
from pathlib import Path

import click

import oigsat
from oigsat import cli
from oigsat.cli.group import commands

COMMANDS = [
    "solve ball:3,1 --certificate c.json",
    "solve ball:2,1 --enumerate 2",
    "check ball:2,1 --alpha 1 --require ?=1,0 --require 0,?=1",
    "check ball:3,1 --alpha 1 -n 2",
    "hall ball:3,1 -n 1..2 --epsilon 1/2",
    "verify c.json",
    "regularizer ball:3,1 --fewest-levels",
    "regularizer ball:3,1 --by-test-point",
    "entropy ball:3,1",
    "predict ball:3,1 --train x1=0 --at x2",
    "synthesize cantor:4 -n 2..3 --learner global --explain",
    "search --points 3 --labels 2 --gap global,local -n 2",
    "export ball:3,1 --alpha 0 -o f.cnf",
    "decode f.cnf out",
    "info hexagon",
    "draw ball:3,1 -o g.svg",
]


def parameters(function):
    """Each parameter with its default; a positional one also with its place."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is not each.VAR_KEYWORD:
            default = "" if each.default is each.empty else f"={each.default!r}"
            yield f"{'' if each.kind is each.KEYWORD_ONLY else f'{place}:'}{each.name}{default}"


def members(name, kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    for member in {*dir(kind), *(field.name for field in fields)} - set(dir(Exception)):
        if not member.startswith("_"):
            yield f"{name}.{member}"
            if inspect.isfunction(method := getattr(kind, member, None)):
                yield from (f"{name}.{member}({each})" for each in parameters(method))


def python_names():
    for name in oigsat.__all__:
        yield name
        if inspect.isclass(thing := getattr(oigsat, name)):
            yield from members(name, thing)
        else:
            yield from (f"{name}({each})" for each in parameters(thing))
    table = oigsat.hall("ball:3,1", 2, epsilon=1)
    yield from members("hall().results[]", type(table.results[0]))
    yield from members("hall().sample_complexity", type(table.sample_complexity))
    yield from members("synthesize().rows[]", type(oigsat.synthesize("cube:2", 1, "erm").rows[0]))


def flags():
    context = click.Context(commands)
    for name in commands.list_commands(context):
        for option in commands.get_command(context, name).params:
            for flag in (*option.opts, *option.secondary_opts):
                yield f"{name} {flag}"
                yield from (f"{name} {flag} {each}" for each in getattr(option.type, "choices", ()))


def keys(path, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(f"{path}.{key}", inner) if key != "probabilities" else ()
    elif isinstance(value, list):
        for inner in value:
            yield from keys(f"{path}[]", inner)


def json_keys():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("out").write_text("s UNSATISFIABLE\n")
        for line in COMMANDS:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                cli.run([*line.split(), "--json"])
            yield from keys(f"{line.split()[0]} --json ", json.loads(printed.getvalue()))


def surface():
    return {*python_names(), *flags(), *json_keys()}


if __name__ == "__main__":
    print(json.dumps(sorted(surface()), indent=0))
