"""The bundled model's vectors and parse are the same, to the bit, on every CPU."""

import os
import subprocess
import sys

import pytest
from helpers import ROOT, sample_texts, setting

from spacy_stackprop.kernels.instructions import BY_FEATURE, available

# A new bundled model, or other rounding, changes it.
EXPECTED = "180bbb5d7b54f6f7"
DIGEST = """
import hashlib, sys
import spacy_stackprop
from spacy_stackprop.kernels.instructions import available
from spacy_stackprop.layers.stack import parts_of

nlp = spacy_stackprop.load("en")
doc = nlp(sys.argv[1])
(vectors,) = parts_of(nlp.get_pipe("stackprop_parser").stack).tok2vec.predict([doc])
digest = hashlib.sha256(spacy_stackprop.to_conllu(doc).encode())
digest.update((vectors + 0).tobytes())  # with no minus zero
print(available()[0].columns, available()[0].widen is None, digest.hexdigest()[:16])
"""


def digest_on(python=sys.executable, **variables):
    command = [python, "-c", DIGEST, " ".join(sample_texts())]
    result = subprocess.run(
        command, capture_output=True, text=True, cwd=ROOT, env=os.environ | variables
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_on_this_cpu():
    assert digest_on()[-1] == EXPECTED


def test_capped_at_avx2():
    if BY_FEATURE["avx2"] not in available()[1:]:
        pytest.skip("this CPU has no more than AVX2")
    found = digest_on(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx2")
    assert found == ["8", "False", EXPECTED]


def test_with_no_extensions():
    assert digest_on(NUMBA_CPU_NAME="generic") == ["4", "False", EXPECTED]


def test_on_arm_under_emulation():
    python = setting("STACKPROP_ARM_PYTHON")
    found = digest_on(python, NUMBA_CPU_NAME="neoverse-n1", NUMBA_CPU_FEATURES="")
    assert found == ["4", "True", EXPECTED]
