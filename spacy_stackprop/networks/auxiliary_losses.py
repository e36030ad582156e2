"""Two more losses for the encoder, on what a word alone can tell of its tree."""

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import MISSING, offsets
from .labels import LabelLayer
from .parsing import Trees


class Hints(nn.Module):
    """Predicts each word's role, and the set of its dependents' roles.

    A role is a label with the side that the head is on. The parser's own loss fades
    once its decisions are right, and these keep teaching. Inference ignores them.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = LabelLayer(width, 0.6)
        self.dependents = LabelLayer(width, 0.6)

    def observe(self, trees: Trees) -> None:
        roles = _roles(trees)
        self.own.add(roles)
        self.dependents.add(roles)

    def forward(self, vectors: Tensor, trees: Trees) -> Tensor:
        """The loss, summed over words."""
        roles = _roles(trees)
        loss = self.own.loss(vectors, roles)
        # Only in a whole tree is the lack of a dependent known.
        numbers = self.dependents.find(roles)
        whole = np.minimum.reduceat(numbers, offsets(trees.lengths)) != MISSING
        if whole.any():
            present = np.zeros((len(roles), len(self.dependents.rows)), np.float32)
            known = numbers != MISSING
            present[trees.heads[known], numbers[known]] = 1
            loss = loss + nn.functional.binary_cross_entropy_with_logits(
                self.dependents(vectors) - 3,  # most roles are absent
                torch.from_numpy(present),
                torch.from_numpy(whole.repeat(trees.lengths)[:, None]).float(),
                reduction="sum",
            )
        return loss


def _roles(trees: Trees) -> list[str]:
    pairs = enumerate(zip(trees.heads.tolist(), trees.columns["dep"], strict=True))
    return [
        "root" if head == word else label and label + "<>"[head > word]
        for word, (head, label) in pairs
    ]
