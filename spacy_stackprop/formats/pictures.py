"""A sentence's tree as displaCy draws it."""

import hashlib
from collections.abc import Sequence
from html import escape

from spacy.displacy.render import DependencyRenderer

from .conllu import Sentence

_OPTIONS = {"compact": True, "distance": 110, "word_spacing": 30}


class _Renderer(DependencyRenderer):
    marked: Sequence[bool] = ()

    def render_word(self, text: str, tag: str, lemma: str | None, i: int) -> str:
        if i == 0:
            # displaCy leaves room for round arcs, which are three times as high.
            self.offset_y = self.offset_y / 3 + self.arrow_stroke
            self.height = self.offset_y + 2.5 * self.word_spacing
        return super().render_word(text, tag, lemma, i)

    def render_arrow(
        self, label: str, start: int, end: int, direction: str, i: int
    ) -> str:
        arrow = super().render_arrow(label, start, end, direction, i)
        word = start if direction == "left" else end
        is_marked = self.marked and self.marked[word]
        return f'<g color="#c62828">{arrow}</g>' if is_marked else arrow


def draw(sentence: Sentence, marked: Sequence[bool] = ()) -> str:
    """An SVG element, in which the arcs to marked words are red."""
    rows = sentence.words
    # displaCy escapes the words, but not the tags or labels.
    words = [{"text": row.form, "tag": escape(row.upos)} for row in rows]
    arcs = [
        {
            "start": min(word, head),
            "end": max(word, head),
            "label": escape(row.deprel),
            "dir": "left" if word < head else "right",
        }
        for word, row in enumerate(rows)
        if row.head.isdecimal() and (head := int(row.head) - 1) >= 0
    ]
    renderer = _Renderer(_OPTIONS)
    renderer.marked = marked
    # Only equal drawings share their ids, and the same tree is drawn the same.
    name = hashlib.sha256(repr((words, arcs)).encode()).hexdigest()[:16]
    return renderer.render_svg(name, words, arcs)
