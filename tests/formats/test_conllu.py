"""Reading and writing CoNLL-U."""

import re

import pytest
import spacy
from helpers import TRAIN, real_files, rows, setting

from spacy_stackprop.formats.conllu import read_file
from spacy_stackprop.formats.export import annotate
from spacy_stackprop.pipeline.docs.annotation import read_annotation
from spacy_stackprop.pipeline.docs.gold_words import gold_doc, plain_doc

VOCAB = spacy.blank("xx").vocab
CLEAN = rows("""
    # text = Vou do Rio.
    1 Vou ir VERB _ Mood=Ind 0 root
    2-3 do
    2 de de ADP _ _ 4 case
    3 o o DET _ _ 4 det
    4 Rio Rio PROPN _ _ 1 obl _ SpaceAfter=No
    5 . . PUNCT _ _ 1 punct

    1-2 don't _ _ _ _ _ _ _ SpaceAfter=No
    1 do do AUX VB _ 0 root
    2 n't not PART RB _ 1 advmod
    3 ! ! PUNCT . _ 1 punct
""")


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "a.conllu").write_bytes(text.encode(encoding))
        return list(read_file(tmp_path / "a.conllu"))

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n\n1-2", "\n\n\ufeff1-2"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", " \t\n"),
        CLEAN.rstrip(),
        "\n\n" + CLEAN.replace("\n\n", "\n\n\n"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("Rio.\n", "Rio.\n\n"),
        CLEAN.replace("2-3", "1.1" + "\t_" * 9 + "\n2-3"),
    ],
)
def test_files_as_they_are_saved(read, text):
    assert "".join(map(str, read(text))) == CLEAN


def test_forms_keep_their_inner_spaces(read):
    for form in "Rio Negro", "Rio\u2028Negro":
        assert (
            read(CLEAN.replace("\tRio\tRio", f"\t{form}\tRio"))[0].words[3].form == form
        )


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("\tcase\t_\t_", "\tcase", "line 4: 8 tab-separated columns"),
        ("3\to\t", "7\to\t", "line 5: id 7 where 3 is due"),
        ("3\to\t", "x\to\t", "line 5: 'x' is not a word id"),
        ("3\to\t", "3\t\t", "line 5: FORM is empty"),
        ("3\to\t", "# note\n3\to\t", "line 3: the range runs past"),
        ("2-3", "2-1", "line 3: the range 2-1"),
        ("4\tcase", "9\tcase", "line 4: HEAD '9' is out of range"),
        ("4\tcase", "2\tcase", "line 4: .*cycle"),
        ("1\tobl", "2\tobl", "line [46]: .*cycle"),
        ("1\tobl", "0\tobl", "line 6: a second root"),
        ("ADP", "Prep", "line 4: 'Prep' is not a universal POS"),
        ("Mood=Ind", "Ind", "line 2: FEATS"),
    ],
)
def test_errors_name_the_file_the_line_and_the_cause(read, old, new, message):
    with pytest.raises(ValueError, match=f"a.conllu, {message}"):
        for sentence in read(CLEAN.replace(old, new)):
            gold_doc(VOCAB, sentence)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_refused(read, encoding):
    with pytest.raises(ValueError, match=r"not UTF-8.*--encoding"):
        read(CLEAN.replace("Rio", "São"), encoding)


def test_docs_have_words_not_tokens(read):
    docs = [plain_doc(VOCAB, sentence) for sentence in read(CLEAN)]
    assert [doc.text for doc in docs] == ["Vou de o Rio. ", "don't! "]
    assert not any(
        docs[0].has_annotation(name) for name in ("POS", "DEP", "LEMMA", "MORPH")
    )


def test_underscores_are_missing_values(read):
    doc = gold_doc(VOCAB, read(rows("1 a\n2 b _ NOUN _ _ 0 root\n3 c _ _ _ _ 2"))[0])
    assert [token.has_morph() for token in doc] == [False, True, False]
    assert [token.dep_ for token in doc] == ["", "ROOT", ""]
    assert doc.to_array("HEAD").astype(int).tolist() == [0, 0, -1]
    assert not doc.has_annotation("TAG")


def check_round_trip(path, limit=300):
    for _, sentence in zip(range(limit), read_file(path), strict=False):
        written = annotate([sentence], read_annotation([gold_doc(VOCAB, sentence)]))[0]
        assert [row[:8] for row in written.words] == [row[:8] for row in sentence.words]


def test_round_trip_through_a_doc():
    check_round_trip(TRAIN)


def test_round_trip_on_real_treebanks():
    for path in real_files("dev"):
        check_round_trip(path)


def test_the_validators_cases_read_or_name_a_line():
    paths = list(setting("STACKPROP_CONLLU_CASES").rglob("*.conllu"))
    assert paths
    for path in paths:
        try:
            docs = [gold_doc(VOCAB, sentence) for sentence in read_file(path)]
        except ValueError as error:
            assert path.parent.name != "valid"
            assert re.match(rf"{re.escape(str(path))}, line \d+: ", str(error))
        else:
            words = re.findall(
                r"^\d+\t", path.read_text(encoding="utf-8"), re.MULTILINE
            )
            assert sum(map(len, docs)) == len(words), path
