"""Multiword tokens: in Docs, in CoNLL-U, and from one to the other."""

import unicodedata
from itertools import islice

import pytest
import spacy
from helpers import analysis, build, fit, real_files, rows, sentences, validate
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_stackprop import read_conllu, to_conllu
from spacy_stackprop.formats.conllu import read_file
from spacy_stackprop.multiwords.subtokens import subtokens_of
from spacy_stackprop.treebank.examples import read_examples

TEXT = "Fala-se do rio. Canta-se à praia."


def words(doc):
    return [
        (w.form, w.upos, w.head) for s in sentences(to_conllu(doc)) for w in s.words
    ]


@pytest.mark.parametrize(
    "text, forms, subtokens",
    [
        ("do", "de o", "d o"),
        ("pelos", "por os", "pel os"),
        ("desse", "de esse", "d esse"),
        ("fazê-lo", "fazer lo", "fazê- lo"),
        ("dárselo", "dar se lo", "dár se lo"),
        ("à", "a a", "à"),
        ("a\u0300", "a a", "a\u0300"),
    ],
)
def test_cuts(text, forms, subtokens):
    assert subtokens_of(text, tuple(forms.split())) == tuple(subtokens.split())


def test_pieces_are_tokens_with_their_words_as_norms(contracted):
    doc = contracted(TEXT)
    assert doc.text == TEXT
    assert [(t.text, t.norm_, t.pos_, t.idx) for t in doc[:4]] == [
        ("Fala-", "Fala", "VERB", 0),
        ("se", "se", "PRON", 5),
        ("d", "de", "ADP", 8),
        ("o", "o", "DET", 9),
    ]
    assert doc[2]._.mwt == {"text": "do", "words": ("de", "o")} and doc[3]._.mwt is None


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_token_that_cannot_be_cut_stays_one(contracted, form):
    token = contracted(unicodedata.normalize(form, TEXT))[8]
    assert (token.pos_, token.dep_, token.head.text) == ("ADP", "case", "praia")
    assert [(w["text"], w["pos"], w["dep"], w["lemma"]) for w in token._.mwt_words] == [
        ("a", "ADP", "case", "a"),
        ("a", "DET", "det", "o"),
    ]


def test_range_lines(contracted, contractions, tmp_path):
    gold = list(islice(read_file(contractions), 12))
    text = " ".join(s.comments[1].removeprefix("# text = ") for s in gold)
    output = to_conllu(contracted(text))
    assert [s.rows for s in sentences(output)] == [s.rows for s in gold]
    validate(output, tmp_path)


def test_a_pattern_carries_over_to_a_new_word(contracted):
    assert [form for form, *_ in words(contracted("Pinta-se"))] == ["Pinta", "se"]


def test_the_component_alone_gives_the_same_parse_on_the_same_tokens(contracted):
    nlp, doc = spacy.blank("pt"), contracted(TEXT)
    nlp.add_pipe("stackprop_parser", source=contracted)
    bare = Doc(nlp.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc])
    assert analysis(nlp(bare)) == analysis(doc)
    assert to_conllu(bare) == to_conllu(doc) == to_conllu(nlp(bare))
    # spaCy's tokenizer leaves "do" whole.
    assert words(nlp("Fala se do rio."))[2:4] == [("de", "ADP", "5"), ("o", "DET", "5")]


def test_given_words_are_not_split(contracted, cli, tmp_path):
    contracted.to_disk(tmp_path / "model")
    (tmp_path / "in.txt").write_text("Fala se à praia", encoding="utf-8")
    output = cli(
        "parse",
        "-m",
        tmp_path / "model",
        tmp_path / "in.txt",
        "--input-format",
        "tokens",
    )
    assert [row.id for row in sentences(output)[0].rows] == list("1234")


def test_they_survive_processes_docbins_and_merging(contracted):
    expected = to_conllu(contracted(TEXT))
    (doc,) = contracted.pipe([TEXT], n_process=2)
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (doc,) = DocBin().from_bytes(data).get_docs(spacy.blank("pt").vocab)
    assert to_conllu(doc) == expected
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:5])
    assert to_conllu(doc).split("\n\n")[1] == expected.split("\n\n")[1]


def test_a_listening_parser_shows_the_head_word_with_its_own_tags(tmp_path):
    (path := tmp_path / "a.conllu").write_text(
        rows(
            "1 Vi v VERB _ _ 0 root\n2-3 à\n2 a a ADP _ _ 3 case\n3 o o PRON _ _ 1 obl"
        )
        * 9,
        encoding="utf-8",
    )
    nlp = build("listening")
    token = fit(nlp, read_examples(nlp.vocab, path), epochs=30)("Vi à")[1]
    (shown,) = (word for word in token._.mwt_words if word["is_head"])
    assert (token.pos_, token.dep_) == (shown["pos"], shown["dep"])


def test_any_tree_goes_through_a_doc_and_back(tmp_path):
    text = rows("""
        # sent_id = 1
        # text = x à à y
        1 x x X _ _ 2 dep
        2-3 à
        2 a a ADP _ _ 3 case
        3 b b DET _ A=B 4 det
        4-5 à
        4 c c NOUN _ _ 5 obj
        5 d d VERB _ _ 0 root
        6 y y X _ _ 4 dep
    """)
    (tmp_path / "a.conllu").write_text(text, encoding="utf-8")
    (doc,) = read_conllu(tmp_path / "a.conllu")
    assert [(t.pos_, t.head.i) for t in doc] == [
        ("X", 1),
        ("DET", 2),
        ("VERB", 2),
        ("X", 2),
    ]
    assert to_conllu(doc) == text


def test_docs_that_were_read_can_be_trained_on(contractions):
    nlp = build(learned=True)
    docs = list(read_conllu(contractions, nlp.vocab))
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs]
    assert fit(nlp, examples, 40, initialize=False).evaluate(examples)["dep_las"] == 1


def test_real_treebanks_go_through_docs_and_back():
    for path in real_files("dev"):
        for gold, doc in islice(
            zip(read_file(path), read_conllu(path), strict=True), 300
        ):
            (back,) = sentences(to_conllu(doc))
            assert [row[:8] for row in back.words] == [row[:8] for row in gold.words]
            assert [row[:2] for row in back.rows] == [row[:2] for row in gold.rows]
