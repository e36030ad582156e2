"""From a Batch to a finished Analysis, with no Doc."""

import numpy as np
from helpers import batch_of, sentences
from spacy.tokens import Doc

from spacy_stackprop import to_conllu
from spacy_stackprop.data.options import Options
from spacy_stackprop.data.strings import keys_of
from spacy_stackprop.formats.export import to_sentences
from spacy_stackprop.inference.analyse import analyse
from spacy_stackprop.inference.head import LabelHead
from spacy_stackprop.layers.stack import networks_of
from spacy_stackprop.transitions.state import MAX_WORDS

TEXTS = "The dogs slept . We left .", "She saw the old bridge"


def networks(nlp):
    return networks_of(nlp.get_pipe("stackprop_parser").model)


def test_arrays_give_the_same_conllu_as_docs(trained):
    analysis = analyse(networks(trained), batch_of(*TEXTS), Options())
    for text, found in zip(TEXTS, to_sentences(analysis), strict=True):
        expected = sentences(to_conllu(trained(Doc(trained.vocab, text.split()))))
        assert [s.rows for s in found] == [s.rows for s in expected]


def test_it_is_finished_before_any_sink(trained):
    batch = batch_of("we saw it " * MAX_WORDS)
    batch.starts[1:] = -1
    batch.given = {"tag": np.zeros(len(batch), np.uint64)}
    batch.given["tag"][:1] = batch.strings.add(["MINE"])
    for overwrite in False, True:
        options = Options(confidence=True, overwrite=overwrite)
        analysis = analyse(networks(trained), batch, options)
        assert (analysis.labels("tag")[0] == "MINE") != overwrite
        (root,) = np.flatnonzero(analysis.heads == np.arange(len(batch)))
        assert analysis.labels("dep")[root] == "ROOT"
        # The roots of the other two fragments.
        assert (analysis.confidence == 0).sum() == 2


def test_a_new_head_sees_what_earlier_ones_added(trained):
    class Nouns(LabelHead):
        def predict(self, analysis, part, options):
            is_noun = analysis.columns["pos"][part.place] == keys_of(["NOUN"])
            analysis.columns["noun"][part.place] = self.keys["noun"][
                is_noun.astype(int)
            ]

    model = networks(trained)
    model = model._replace(heads=[*model.heads, Nouns({"noun": ["no", "yes"]})])
    analysis = analyse(model, batch_of("The dogs slept"), Options())
    assert analysis.labels("noun") == ["no", "yes", "no"]
