"""What line breaks say of sentences."""

import pytest
import spacy
from helpers import sentences

from spacy_stackprop.inference.sentences import find_sentences
from spacy_stackprop.pipeline.docs.batch import to_batch


@pytest.mark.parametrize(
    "marked",
    [
        "Bring:\n|- a tent\n|- some water\n|Meet at noon",
        "Bring\n|• a tent that is\nlight\n|• water",
        "Steps\n|1. Open it\n|2. Shut it\nagain\n|3. Wait",
        "It has:\n|(a) one\n|(b) two",
        "It has:\n|i) one\n|ii) two",
        "* one\r\n|* two",
        "It was late\n- or so we thought - and we\nleft",
        "It rose by\n12. Then it fell by\n40. That is all",
        "We met John\nF. Smith and then\nwe left",
        "It fell to\n-5 and then\n-6 at night",
    ],
)
def test_the_items_of_a_list_and_no_other_lines_start_sentences(trained, marked):
    doc = trained.make_doc(marked.replace("|", ""))
    starts = [doc[n].idx for n in find_sentences(to_batch([doc]), None).nonzero()[0]]
    parts = [doc.text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
    assert parts == marked.split("|")


def test_a_number_stays_with_its_item(trained):
    doc = trained("1. The dog slept.\n2. The cat left.")
    assert [len(sentence.text.split()) for sentence in doc.sents] == [4, 4]


CHAT = "the dog\nslept\nThe cat left. We saw it.\n"
ENDED = ["the dog", "slept", "The cat left.", "We saw it."]


def test_a_line_break_can_end_a_sentence(saved, trained):
    nlp = spacy.load(saved, config={"components.stackprop_parser.line_breaks": "end"})
    assert [sentence.text.strip() for sentence in nlp(CHAT).sents] == ENDED
    assert next(trained(CHAT).sents).text.startswith("the dog\nslept")


def test_so_it_can_on_the_command_line(parse):
    assert [s.text for s in sentences(parse(CHAT, "--line-breaks", "end"))] == ENDED
    assert sentences(parse(CHAT))[0].text.startswith("the dog slept")


def test_another_value_is_refused(saved):
    with pytest.raises(ValueError, match="'space' or 'end'"):
        spacy.load(saved, config={"components.stackprop_parser.line_breaks": "stop"})
