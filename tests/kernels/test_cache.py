"""Compiled code is used again only if all its sources are the same."""

import os
import shutil

import pytest
from helpers import ROOT, run_python

# It gives a constant of another file, and whether it had to be compiled.
KERNEL = """
from .kernels.compilation import kernel
from .inner import answer

@kernel
def outer():
    return answer()
"""
INNER = """
from .kernels.compilation import inner_kernel

@inner_kernel
def answer():
    return {}
"""
CALL = """
from spacy_stackprop.outer import outer
print(outer(), len(outer.stats.cache_misses))
"""
READ_ONLY = """
import os, tempfile
def refuse(*arguments, **options):
    raise OSError(30, "Read-only file system")
os.access = lambda *arguments: False
os.mkdir = tempfile.mkdtemp = refuse
"""


@pytest.fixture
def package(tmp_path):
    unwanted = shutil.ignore_patterns("__pycache__", "models")
    copy = shutil.copytree(
        ROOT / "spacy_stackprop", tmp_path / "spacy_stackprop", ignore=unwanted
    )
    (copy / "outer.py").write_text(KERNEL)
    (copy / "inner.py").write_text(INNER.format(1))
    return copy


def call(package, before=""):
    variables = {
        name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"
    }
    variables |= {
        "PYTHONDONTWRITEBYTECODE": "1",
        "XDG_CACHE_HOME": str(package.parent / "home"),
    }
    return run_python(before + CALL, cwd=package.parent, env=variables).split()


def test_a_change_in_another_file_is_noticed(package):
    assert [call(package), call(package)] == [["1", "1"], ["1", "0"]]
    times = (package / "inner.py").stat()
    (package / "inner.py").write_text(INNER.format(2))
    os.utime(package / "inner.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert call(package) == ["2", "1"]


def test_code_that_was_cut_short_is_compiled_again(package):
    call(package)
    (file,) = package.glob("__pycache__/*/*.nbc")
    file.write_bytes(file.read_bytes()[:100])
    assert [call(package), call(package)] == [["1", "1"], ["1", "0"]]


def test_a_read_only_file_system(package):
    assert call(package, READ_ONLY) == ["1", "1"]
    call(package)
    assert call(package, READ_ONLY) == ["1", "0"]
