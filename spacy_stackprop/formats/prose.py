"""The raw text that training reads."""

from collections.abc import Iterator
from pathlib import Path

from .conllu import Sentence
from .inputs import read_records
from .lines import read_lines
from .text import paragraphs


def read_prose(path: Path) -> Iterator[str]:
    """The paragraphs of a file, or of a folder's visible files, in any input format."""
    if not path.exists():
        raise ValueError(f"There is no file or folder {path}.")
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    is_empty = True
    for file in files:
        if file.is_file() and all(n[0] != "." for n in file.relative_to(path).parts):
            for content, *_ in read_records(file, read_lines(file)):
                text = content.text if isinstance(content, Sentence) else str(content)
                for passage in paragraphs(text.splitlines(keepends=True), str(file)):
                    is_empty = False
                    yield passage.text.strip()
    if is_empty:
        raise ValueError(f"{path} holds no text.")
