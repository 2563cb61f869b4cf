"""`make docs`: writes the reference of the Python API from its docstrings."""

import ast
import inspect
import textwrap
from pathlib import Path

from thalweg import basins, lake, runoff
from thalweg.basins.audit import Check
from thalweg.lake.summary import Summary
from thalweg.uq.issuing import Asked, Forecast

PAGE = Path(__file__).parents[1] / "docs/python.md"
OPENING = """# The Python API

`make docs` writes this page from the docstrings. A file may be a path or a data frame, and often a
list of them. `options` are [those for reading files](files.md#options)."""


def page():
    parts = [OPENING]
    for study in (runoff, lake, basins):
        parts.append(f"## {study.__name__}")
        named = {name: getattr(study, name) for name in study.__all__ if name != "api"}
        for name in sorted(
            named, key=lambda name: (name not in ("fit", "load"), name[0].isupper())
        ):
            parts += entries(f"{study.__name__.rpartition('.')[2]}.{name}", named[name])
    parts.append("## Results and options")
    for kind in (Forecast, Asked, Summary, Check):
        parts += entries(kind.__name__, kind)
    return "\n\n".join(parts) + "\n"


def entries(title, thing):
    """A function, or a class and its public methods."""
    (node,) = ast.parse(textwrap.dedent(inspect.getsource(thing))).body
    scope = vars(inspect.getmodule(thing))
    if isinstance(node, ast.FunctionDef):
        return [f"### {title}", *described(node, scope)]
    parts = [f"### {title}", ast.get_docstring(node)]
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and not member.name.startswith("_"):
            parts += [f"#### {title}.{member.name}", *described(member, scope)]
    return parts


def described(node, scope):
    for defaults in (node.args.defaults, node.args.kw_defaults):
        defaults[:] = [d and ast.Constant(eval(ast.unparse(d), scope)) for d in defaults]
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix("cls").removeprefix(", ")
    is_property = "property" in map(ast.unparse, node.decorator_list)
    call = node.name + ("" if is_property else f"({arguments})")
    result = ast.unparse(node.returns).strip("'")
    lines = textwrap.fill(f"{call} -> {result}", 96, subsequent_indent="    ")
    return [f"```text\n{lines}\n```", *filter(None, [ast.get_docstring(node)])]


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
