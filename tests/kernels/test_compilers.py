"""The parts that kernels share."""

from helpers import run_python

BOTH_KINDS = """
import numba, numpy as np
from spacy_stackprop.kernels.compilation import inner_kernel
from spacy_stackprop.kernels.compilers import FlatCompiler
from spacy_stackprop.kernels.matmul import ADD, SET, _multiply, pack

@inner_kernel
def multiply(matrix, inputs, outputs, mode):
    _multiply(matrix, inputs, outputs, mode)

def twice(matrix, inputs, outputs):
    multiply(matrix, inputs, outputs, SET)
    multiply(matrix, inputs, outputs, ADD)

eye = np.eye(32, dtype=np.float32)
for options in {"pipeline_class": FlatCompiler, "_nrt": False}, {}:
    numba.njit(**options)(twice)(pack(eye), eye, outputs := eye * 0)
    print(round(outputs.sum()))
"""


def test_a_plain_kernel_does_not_call_a_flat_kernels_copy_of_a_part():
    """LLVM changes how that copy takes its arguments, so the process would crash."""
    assert run_python(BOTH_KINDS).split() == ["64", "64"]
