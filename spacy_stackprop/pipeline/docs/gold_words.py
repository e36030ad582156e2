"""From CoNLL-U sentences to Docs with a Token for each word, as training takes them."""

from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...data.analysis import ROOT
from ...formats.conllu import BLANK, UPOS, Sentence, are_features
from .extensions import OPENS_PARAGRAPH, OWN_WORDS, mark_multiword, read_multiwords


def plain_doc(vocab: Vocab, sentence: Sentence, **annotation: Any) -> Doc:
    """The words, marked as one sentence."""
    words: list[str] = []
    spaces: list[bool] = []
    multiwords = []
    for token, rows in sentence.tokens():
        if len(rows) > 1:
            forms = tuple(row.form for row in rows)
            multiwords.append((len(words), token.form, forms))
            words += forms[:-1]
            # "do" + "n't" spell their token; "de" + "o" do not spell "do".
            spaces += ["".join(forms) != token.form] * (len(forms) - 1)
        words.append(rows[-1].form)
        spaces.append(token.space_after)
    if "heads" not in annotation:
        annotation["sent_starts"] = [True] + [False] * (len(words) - 1)
    doc = Doc(vocab, words, spaces, user_data={OWN_WORDS: True}, **annotation)
    for multiword in multiwords:
        mark_multiword(doc, *multiword)
    return doc


def gold_doc(vocab: Vocab, sentence: Sentence) -> Doc:
    """The words with their annotation, in which `_` is a missing value.

    The exception is FEATS beside a UPOS, where it means that there are none.
    """
    words = sentence.words
    for place, word in enumerate(words):
        if word.upos != BLANK and word.upos not in UPOS:
            raise sentence.error(place, f"'{word.upos}' is not a universal POS tag")
        if word.feats != BLANK and not are_features(word.feats):
            cause = f"FEATS '{word.feats}' is not Name=Value|Name=Value, each name once"
            raise sentence.error(place, cause)
    annotation: dict[str, Any] = {
        "lemmas": [w.lemma if w.form == BLANK else _given(w.lemma) for w in words],
        "pos": [_given(word.upos) for word in words],
        "tags": [_given(word.xpos) for word in words],
    }
    heads = _checked_heads(sentence)
    if any(head is not None for head in heads):
        annotation["heads"] = [p if h is None else h for p, h in enumerate(heads)]
        annotation["deps"] = [
            "" if head is None else ROOT if head == place else _given(word.deprel)
            for place, (head, word) in enumerate(zip(heads, words, strict=True))
        ]
    doc = plain_doc(vocab, sentence, **annotation)
    if sentence.opens_paragraph:
        doc.user_data[OPENS_PARAGRAPH] = True
    morphs = [
        vocab.morphology.add(word.feats)
        if (word.feats, word.upos) != (BLANK, BLANK)
        else 0
        for word in words
    ]
    return doc.from_array(["MORPH"], np.array(morphs, np.uint64))


def example_on_gold_words(reference: Doc) -> Example:
    """An Example whose predicted side has the gold words and sentences, and no more."""
    words = [token.text for token in reference]
    spaces = [bool(token.whitespace_) for token in reference]
    doc = Doc(reference.vocab, words=words, spaces=spaces, user_data={OWN_WORDS: True})
    for multiword in read_multiwords(reference, 0):
        mark_multiword(doc, multiword.token, multiword.text, multiword.forms)
    marks = reference.to_array("SENT_START")
    if reference.has_annotation("DEP"):
        # Missing heads can leave a false start before the first root.
        first_root = next(
            (t.i for t in reference if t.has_head() and t.head.i == t.i), 0
        )
        marks[1 : first_root + 1] = 2**64 - 1
    return Example(doc.from_array(["SENT_START"], marks), reference)


def _given(value: str) -> str:
    return "" if value == BLANK else value


def _checked_heads(sentence: Sentence) -> list[int | None]:
    """Each word's head, counted from 0. The root is its own head."""
    words = sentence.words
    places = {word.id: place for place, word in enumerate(words)}
    heads: list[int | None] = []
    has_root = False
    for place, word in enumerate(words):
        if word.head == word.id:
            raise sentence.error(place, "the word is its own head, which is a cycle")
        if word.head == "0" and has_root:
            cause = "a second root in one sentence. `convert --join-roots` joins them"
            raise sentence.error(place, cause)
        if word.head not in places and word.head not in ("0", BLANK):
            cause = f"HEAD '{word.head}' is out of range: there are {len(words)} words"
            raise sentence.error(place, cause)
        has_root |= word.head == "0"
        heads.append(place if word.head == "0" else places.get(word.head))
    walked: dict[int, int] = {}
    for start in range(len(heads)):
        step: int | None = start
        while step is not None and step not in walked:
            walked[step] = start
            step = None if heads[step] == step else heads[step]
        if step is not None and walked[step] == start:
            raise sentence.error(step, "the word is on a cycle of heads")
    return heads
