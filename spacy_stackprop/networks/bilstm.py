"""The default encoder: word embeddings under a stack of BiLSTM layers."""

import torch
from torch import Tensor, nn

from ..data.words import Words
from ..inference.bilstm import BiLSTMEncoderSpec
from .base import Network, build_network
from .padding import Padding, new_lstm


class BiLSTMEncoder(Network):
    def __init__(self, spec: BiLSTMEncoderSpec) -> None:
        super().__init__()
        self.embedding, self.residual = build_network(spec.embedding), spec.residual
        # An LSTM's outputs are about half as large as the embeddings.
        inputs = [(w, 2.0 if n else 1.0) for n, w in enumerate(spec.input_widths)]
        units = spec.width // 2
        # torch's fast LSTM takes padded input, which its own backward direction
        # would read, so each direction is a module of its own.
        self.forwards = nn.ModuleList(new_lstm(*layer, units) for layer in inputs)
        self.backwards = nn.ModuleList(new_lstm(*layer, units) for layer in inputs)

    def observe(self, words: Words) -> None:
        self.embedding.observe(words)

    def forward(self, words: Words) -> Tensor:
        """(words, width)"""
        vectors = self.embedding(words)
        plans = Padding(words.lengths, False), Padding(words.lengths, True)
        for depth, layer in enumerate(zip(self.forwards, self.backwards, strict=True)):
            inputs = self.drop(vectors)
            halves = [
                plan.run(lstm, inputs) for plan, lstm in zip(plans, layer, strict=True)
            ]
            outputs = torch.cat(halves, dim=1)
            vectors = outputs + vectors if depth and self.residual else outputs
        return self.drop(vectors)
