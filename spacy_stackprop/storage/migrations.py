"""From the weights of each earlier format to today's."""

import re

import numpy as np

from .weights import Weights

_SOFTMAX = re.compile(r"(.*)outputs\.(?:pos|tag|morph)\.weight")


def migrate(weights: Weights, version: int) -> Weights:
    for step in (_add_lemmas, _add_tables)[version - 1 :]:
        weights = step(weights)
    return weights


def _add_lemmas(weights: Weights) -> Weights:
    """Give each tagger a softmax for lemmas with no labels, and an empty dictionary.

    spaCy fills in an old config from the factories' defaults, which ask for them.
    """
    arrays, inventories = dict(weights.arrays), dict(weights.inventories)
    for found in filter(None, map(_SOFTMAX.fullmatch, weights.arrays)):
        tagger, width = found[1], arrays[found[0]].shape[1]
        arrays[f"{tagger}outputs.lemma.weight"] = np.zeros((0, width), np.float32)
        arrays[f"{tagger}outputs.lemma.bias"] = np.zeros(0, np.float32)
        inventories |= {f"{tagger}outputs.lemma": [], f"{tagger}dictionary": {}}
    return Weights(arrays, inventories)


def _add_tables(weights: Weights) -> Weights:
    """Give each tagger an empty ranking of lemmas, and a parser no constraints."""
    inventories = dict(weights.inventories)
    for name in weights.inventories:
        if name.rpartition(".")[2] == "dictionary":
            inventories[name.removesuffix("dictionary") + "ranking"] = {}
        if name == "label_output":
            inventories["constraints"] = []
    return weights._replace(inventories=inventories)
