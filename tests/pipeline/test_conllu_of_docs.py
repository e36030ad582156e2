"""Any Doc or Span gives valid CoNLL-U, and one that was read says all that it said."""

import random
from itertools import islice

import pytest
import spacy
from helpers import paragraphs, real_files, rows, sentences, validate
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_stackprop import read_conllu, to_conllu
from spacy_stackprop.formats.conllu import read_file

GIVEN = rows("""
    # newdoc id = d
    # sent_id = mine-1
    # text = Vou do Rio.
    # translation = I go from Rio.
    1 Vou ir VERB _ _ 0 root _ Gloss=go
    2-3 do _ _ _ _ _ _ _ Note=fused
    2 de de ADP _ _ 4 case _ Gloss=of
    3 o o DET _ _ 4 det
    4 Rio Rio PROPN _ _ 1 obl _ Entity=LOC|SpaceAfter=No|Zone=1
    5 . . PUNCT _ _ 1 punct _ SpaceAfter=No

    # sent_id = mine-2
    # text = à meia
    1-2 à
    1 a a ADP _ _ _ _ _ Gloss=to
    2 a o _ _ _ 3 _ _ Gloss=the
    3 meia meia NOUN _ _ 0 root
""")


@pytest.fixture
def given(tmp_path):
    (tmp_path / "a.conllu").write_text(GIVEN, encoding="utf-8")
    return list(read_conllu(tmp_path / "a.conllu"))


def test_ids_comments_misc_and_blanks_come_back(given):
    assert "".join(map(to_conllu, given)) == GIVEN
    data = DocBin(docs=given, store_user_data=True).to_bytes()
    docs = DocBin().from_bytes(data).get_docs(spacy.blank("pt").vocab)
    assert "".join(map(to_conllu, docs)) == GIVEN
    assert "# sent_id = p1\n" in to_conllu(given[0], prefix="p")


def test_they_stay_with_their_words_through_changes(given):
    with (doc := given[0]).retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    doc[2].dep_ = "obj"
    (sentence,) = sentences(to_conllu(doc))
    assert sentence.comments == sentences(GIVEN)[0].comments
    assert [(row.form, row.deprel, row.misc) for row in sentence.rows[1:3]] == [
        ("do", "case", "_"),
        ("Rio", "obj", "Entity=LOC|SpaceAfter=No|Zone=1"),
    ]
    assert "# text = Vou do\n" in to_conllu(doc[:2])


def test_real_treebanks_come_back_but_for_their_enhanced_graphs():
    for path in real_files("dev"):
        for gold, doc in islice(
            zip(read_file(path), read_conllu(path), strict=True), 300
        ):
            (back,) = sentences(to_conllu(doc))
            assert [row.misc for row in back.rows] == [row.misc for row in gold.rows]
            assert set(gold.comments) <= set(back.comments)


def merge(doc, rng):
    start = rng.randrange(len(doc))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start : start + rng.randint(1, 4)])
    return doc


def split(doc, rng):
    if len(token := rng.choice(doc)) > 1:
        above = (token, 0) if token.head == token else token.head
        heads = [above, rng.choice([(token, 0), (token, 1), above])]
        with doc.retokenize() as retokenizer:
            retokenizer.split(token, [token.text[:1], token.text[1:]], heads)
    return doc


def reattach(doc, rng):
    rng.choice(doc).head = rng.choice(doc)
    return doc


def span(doc, rng):
    start = rng.randrange(len(doc))
    return doc[start : start + rng.randint(1, 15)]


def cut_out(doc, rng):
    return span(doc, rng).as_doc(copy_user_data=rng.random() < 0.5)


def join(doc, rng):
    return Doc.from_docs([doc, doc.copy()])


@pytest.mark.filterwarnings("ignore:.*W(026|102)")
def test_whatever_spacy_does_to_a_doc(trained, contracted, tmp_path):
    rng, outputs = random.Random(0), []
    for number in range(400):
        if number % 2:
            doc = contracted(
                "Fala-se do  rio. Canta-se à praia.\n\nToca-se pelo mar à praia."
            )
        else:
            doc = trained(paragraphs(1, number)[0].replace(" the ", " \n the "))
        for change in rng.choices(
            [merge, merge, split, cut_out, join], k=rng.randrange(4)
        ):
            doc = change(doc, rng)
        doc = rng.choice([lambda doc, _: doc, span, reattach])(doc, rng)
        output = to_conllu(doc, prefix=f"{number}.")
        written = "".join(sentence.text for sentence in sentences(output))
        assert "".join(written.split()) == "".join(doc.text.split())
        outputs.append(output)
    validate("".join(outputs), tmp_path)


def test_a_sentence_as_a_span_is_as_in_its_doc(contracted):
    doc = contracted("Fala-se do rio. Canta-se à praia.")
    found = [
        sentence.rows for part in doc.sents for sentence in sentences(to_conllu(part))
    ]
    assert found == [sentence.rows for sentence in sentences(to_conllu(doc))]
    assert to_conllu(doc[:0]) == ""


def test_a_stock_pipeline_whose_words_hang_from_whitespace(tmp_path):
    words, heads = ["Go", "\n", "now"], [0, 0, 1]
    doc = Doc(
        spacy.blank("en").vocab,
        words,
        heads=heads,
        deps=["ROOT", "dep", "advmod"],
        pos=["VERB", "SPACE", "ADV"],
    )
    assert [row[6:8] for row in sentences(to_conllu(doc))[0].rows] == [
        ("0", "root"),
        ("1", "advmod"),
    ]


def test_whitespace_in_a_bare_vocabulary(trained):
    doc = trained("We\nleft.  They came.")
    assert to_conllu(Doc(Vocab()).from_bytes(doc.to_bytes())) == to_conllu(doc)
