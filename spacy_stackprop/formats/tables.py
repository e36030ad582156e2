"""Results as Markdown tables."""

from collections.abc import Iterable, Sequence


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Floats get one decimal, integers get commas, and None leaves a cell empty."""
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        f"| {' | '.join(map(str.ljust, line, widths, strict=True))} |" for line in lines
    )


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:.1f}" if isinstance(value, float) else f"{value:,}"
    return "" if value is None else " ".join(str(value).split()).replace("|", r"\|")
