"""The labels of Universal Dependencies."""


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


UPOS = names(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
)
NOMINALS = names("NOUN PROPN PRON")
# Those of UD 2.
RELATIONS = names(
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det "
    "discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod "
    "obj obl orphan parataxis punct reparandum root vocative xcomp"
)


def relation_of(label: str) -> str:
    """Without its subtype."""
    return label.partition(":")[0]
