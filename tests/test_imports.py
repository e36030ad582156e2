"""Imports point down, and the libraries stay where they belong."""

import ast
from importlib.util import resolve_name

import pytest
from helpers import ROOT

PACKAGE = "spacy_stackprop"
# From the top.
ORDER = [
    *("__main__", "__init__", "registry", "cli", "training", "bulk", "evaluation"),
    *("treebank", "pipeline", "layers", "networks", "inference", "multiwords"),
    *("tokenizer", "lemmas", "transitions", "kernels", "formats", "storage", "data"),
    "extras",
]
WITH_DOCS = ORDER[: ORDER.index("networks")]
HOMES = {
    "torch": ["training", "networks", "layers.transformer"],
    "typer": ["cli"],
    "spacy.tokens": WITH_DOCS,
    "spacy.language": WITH_DOCS,
    "thinc": [*WITH_DOCS, "networks.learner"],
}


def imports():
    """Each module of the package and a name that it imports, lazily or not."""
    for path in sorted((ROOT / PACKAGE).rglob("*.py")):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = ""
                if isinstance(node, ast.ImportFrom):
                    start = "." * node.level + (node.module or "")
                    start = resolve_name(start, ".".join(parts[:-1])) + "."
                for alias in node.names:
                    yield ".".join(parts[1:]), start + alias.name


def is_within(name, *prefixes):
    return any(f"{name}.".startswith(f"{prefix}.") for prefix in prefixes)


def test_imports_point_down():
    upward = [
        (module, name)
        for module, name in imports()
        if is_within(name, PACKAGE)
        and ORDER.index(name.split(".")[1]) < ORDER.index(module.split(".")[0])
    ]
    assert not upward


@pytest.mark.parametrize("library", HOMES)
def test_a_library_stays_in_its_folders(library):
    users = {module for module, name in imports() if is_within(name, library)}
    assert users and not {
        user for user in users if not is_within(user, *HOMES[library])
    }
