from helpers import run_python

MODULES_AFTER_HELP = """
import contextlib, sys
from spacy_stackprop.cli import main

with contextlib.suppress(SystemExit):
    main(["--help"])
print(*sys.modules)
"""


def test_help_does_not_wait_for_the_large_libraries():
    output = run_python(MODULES_AFTER_HELP)
    modules = set(output.splitlines()[-1].split())
    assert "Usage" in output and "typer" in modules
    assert not modules & {"spacy", "thinc", "numba", "torch"}
