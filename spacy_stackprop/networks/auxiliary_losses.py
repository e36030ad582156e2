"""Two more losses for the encoder, on what a word alone can tell of its tree."""

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import MISSING, offsets
from ..data.gold import Gold
from .labels import LabelLayer


class AuxiliaryLosses(nn.Module):
    """Predicts each word's role, and the set of its dependents' roles.

    A role is a label with the side that the head is on. The parser's own loss fades
    once its decisions are right, and these keep teaching. Inference ignores them.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = LabelLayer(width, 0.6)
        self.dependents = LabelLayer(width, 0.6)

    def observe(self, gold: Gold) -> None:
        roles = _roles(gold)
        self.own.add(roles)
        self.dependents.add(roles)

    def forward(self, vectors: Tensor, gold: Gold) -> Tensor:
        """The loss, summed over words."""
        roles = _roles(gold)
        loss = self.own.loss(vectors, roles)
        # Only in a whole tree is the lack of a dependent known.
        numbers = self.dependents.find(roles)
        whole = np.minimum.reduceat(numbers, offsets(gold.words.lengths)) != MISSING
        if whole.any():
            present = np.zeros((len(roles), len(self.dependents.rows)), np.float32)
            known = numbers != MISSING
            present[gold.heads[known], numbers[known]] = 1
            loss = loss + nn.functional.binary_cross_entropy_with_logits(
                self.dependents(vectors) - 3,  # most roles are absent
                torch.from_numpy(present),
                torch.from_numpy(whole.repeat(gold.words.lengths)[:, None]).float(),
                reduction="sum",
            )
        return loss


def _roles(gold: Gold) -> list[str]:
    pairs = enumerate(zip(gold.heads.tolist(), gold.labels["dep"], strict=True))
    return [
        "root" if head == word else label and label + "<>"[head > word]
        for word, (head, label) in pairs
    ]
