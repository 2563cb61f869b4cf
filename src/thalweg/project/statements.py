"""Tells a user's additions to a rule file from thalweg's own statements."""

import hashlib
import re

# A statement starts at the margin, with the comments above it, and takes the indented lines below.
STATEMENT = re.compile(r"(?:#.*\n|\n)*.+\n(?:\n*(?:[ \t)\]}]|except\b|else\b|elif\b).*\n)*")
COMMENTS_AND_SPACE = re.compile(r"(?m)^\s*#.*|\s")


def fingerprints(text: str) -> dict[str, str]:
    """A checksum of each statement, by its name."""
    return {_name(statement): _checksum(statement) for statement in _split(text)}


def compare(text: str, original: dict[str, str]) -> tuple[str, list[str]]:
    """The statements that were added to a file with the fingerprints `original`, and the names
    of those that were changed or deleted."""
    statements = _split(text)
    present = set(map(_checksum, statements))
    changed = [name for name, checksum in original.items() if checksum not in present]
    added = (
        statement
        for statement in statements
        if _checksum(statement) not in original.values() and _name(statement) not in changed
    )
    return "".join(added).strip("\n"), changed


def _split(text: str) -> list[str]:
    """An indented line after a comment at the margin still belongs to the statement above."""
    statements: list[str] = []
    for part in STATEMENT.findall(text + "\n"):
        if statements and _first_line(part)[:1] in " \t":
            statements[-1] += part
        else:
            statements.append(part)
    return statements


def _first_line(statement: str) -> str:
    return next((line for line in statement.splitlines() if line and line[0] != "#"), "")


def _name(statement: str) -> str:
    """As "rule all", "REPORT" or 'include: "rules/lake.smk"'."""
    line = re.sub(r"^use rule \w+ as (\w+).*", r"rule \1", _first_line(statement))
    return re.split(r" *[=(#]|: *$", line)[0]


def _checksum(statement: str) -> str:
    return hashlib.sha256(COMMENTS_AND_SPACE.sub("", statement).encode()).hexdigest()[:12]
