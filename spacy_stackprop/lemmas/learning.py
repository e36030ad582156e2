"""Which lemmas, and which of their rules, a model learns."""

from collections import Counter
from collections.abc import Collection, Sequence

from ..data.analysis import Annotation
from ..data.arrays import MISSING
from .edit_trees import adds_a_name, find_rule

# A lemma's label is a rule, and most rules are rare. Past the first number a new one
# must come twice in a batch, and past the second there is no room.
_ANY_RULES, _MOST_RULES = 300, 2000


def admitted_rules(rules: Sequence[str], known: Collection[str]) -> list[str]:
    """Those of a batch's rules that get a label of their own."""
    counts = Counter(rule for rule in rules if rule and rule not in known)
    ranked = enumerate(counts.most_common(), len(known))
    return [
        rule
        for size, (rule, count) in ranked
        if size < (_MOST_RULES if count > 1 else _ANY_RULES)
    ]


def lemma_rules(annotation: Annotation) -> list[str]:
    """Each word's rule, or "" if its lemma is that of another word.

    In UD, a typo has the lemma of what was meant. So has the first part of a word that
    was typed with a space in it, whose other parts hang from it as `goeswith`.
    """
    forms = annotation.batch.strings.many(annotation.batch.word_keys)
    lemmas = annotation.labels("lemma")
    labels = zip(annotation.labels("morph"), annotation.labels("dep"), strict=True)
    for word, (features, relation) in enumerate(labels):
        if "Typo=Yes" in features:
            lemmas[word] = ""
        if relation.startswith("goeswith") and annotation.heads[word] != MISSING:
            lemmas[word] = lemmas[annotation.heads[word]] = ""
    pairs = zip(forms, lemmas, strict=True)
    rules = (lemma and find_rule(form, lemma) for form, lemma in pairs)
    return ["" if rule and adds_a_name(rule) else rule for rule in rules]
