"""The window encoder: the tagger's hidden layer in Zhang and Weiss 2016, 2.1."""

import torch
from torch import Tensor, nn

from ..data.arrays import windows
from ..data.words import Words
from ..inference.window import FeatureGroup, WindowEncoderSpec
from .base import Network, build_network
from .templates import Templates


class _Group(nn.Module):
    def __init__(self, group: FeatureGroup, units: int) -> None:
        super().__init__()
        self.embedding, self.reach = build_network(group.embedding), group.reach
        self.templates = Templates(group.shape(units))


class WindowEncoder(Network):
    def __init__(self, spec: WindowEncoderSpec) -> None:
        super().__init__()
        self.members = [_Group(group, spec.width) for group in spec.groups]
        self.groups = nn.ModuleList(self.members)
        self.bias = nn.Parameter(torch.full((spec.width,), 0.2))

    def observe(self, words: Words) -> None:
        for group in self.members:
            group.embedding.observe(words)

    def forward(self, words: Words) -> Tensor:
        """(words, width)"""
        hidden: Tensor = self.bias
        for group in self.members:
            table = group.templates.tabulate(self.drop(group.embedding(words)))
            rows = windows(words.lengths, group.reach) + 1
            hidden = hidden + group.templates(table, rows)
        return self.drop(torch.relu(hidden))
