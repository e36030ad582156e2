"""The schedule of the learning rate."""


class LinearDecay:
    """Up to `rate`, then down to a twentieth of it, so that learning never stops.

    It is not a generator, which would keep a pipeline from being pickled.
    """

    def __init__(self, rate: float, warmup_steps: int, total_steps: int) -> None:
        self.rate, self.step = rate, 0
        self.warmup_steps, self.total_steps = max(warmup_steps, 1), max(total_steps, 1)

    def __iter__(self) -> LinearDecay:
        return self

    def __next__(self) -> float:
        self.step += 1
        decayed = max(1 - self.step / self.total_steps, 0.05)
        return self.rate * min(self.step / self.warmup_steps, decayed)
