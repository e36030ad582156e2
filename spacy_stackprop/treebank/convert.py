"""From a treebank to a corpus: one checked file a split, as .conllu and as .spacy."""

import hashlib
import logging
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ..formats.conllu import Sentence
from ..formats.conllx import with_one_root
from ..pipeline.docs.gold_words import gold_doc
from ..pipeline.languages import language_code
from ..storage.digests import code_digest
from ..storage.folders import WHOLE, claim
from .folder import SPLITS, Treebank

DESCRIPTION = "corpus.json"
# The treebank's terms and credits, under the names that `spacy package` passes on.
DOCUMENTS = {"licen": "LICENSE", "readme": "LICENSES_SOURCES"}
_HELD_OUT_EVERY, _HELD_OUT_MOST = 10, 2000
_ATTRS = "ORTH", "LEMMA", "POS", "TAG", "MORPH", "HEAD", "DEP", "SENT_START"
_FILES = [f"{split}.{suffix}" for split in SPLITS for suffix in ("conllu", "spacy")]
_FILES += DESCRIPTION, *DOCUMENTS.values()

type Check = Callable[[dict[str, Any]], None]

_log = logging.getLogger(__name__)


def convert(
    treebank: Treebank,
    out: Path,
    lang: str | None = None,
    join_roots: bool = False,
    check: Check | None = None,
) -> dict[str, Any]:
    """Write the corpus, unless it is there already, and return its description.

    `check` sees the description of a new corpus before that takes its place.
    """
    if not treebank.split_files("train"):
        raise ValueError(
            f"{treebank.name} has no train file, so it can only be tested on."
        )
    if any(file.resolve().is_relative_to(out.resolve()) for file in treebank.files):
        raise ValueError(f"{out} holds the treebank itself. Name another folder.")
    recipe = treebank.digest(), lang, join_roots, code_digest()
    with claim(out, "convert") as folder:
        if folder.is_new and is_unedited(out):
            folder.inherit(WHOLE, (out / name for name in _FILES))
        folder.require_own()
        if not folder.is_current(WHOLE, recipe):
            folder.require_replaceable(WHOLE)
            with folder.replacing(WHOLE, recipe) as new:
                new.mkdir()
                written = _write_corpus(treebank, new, lang, join_roots)
                if check is not None:
                    check(written)
        description = read_description(out)
    assert description is not None
    sizes = ", ".join(f"{n:,} {split}" for split, n in description["words"].items())
    for line in f"{description['name']}: {sizes} words", *description["notes"]:
        _log.info(line)
    return description


def read_description(corpus: Path) -> dict[str, Any] | None:
    """None unless `convert` wrote the folder."""
    try:
        description = srsly.read_json(corpus / DESCRIPTION)
    except OSError, ValueError:
        return None
    is_ours = (
        isinstance(description, dict) and {"digest", "words"} <= description.keys()
    )
    return description if is_ours else None


def is_unedited(corpus: Path) -> bool:
    """Whether a corpus's train and dev files of CoNLL-U are what its Docs came from."""
    description = read_description(corpus)
    with suppress(FileNotFoundError):
        return description is not None and description["digest"] == _digest(corpus)
    return False


def _digest(corpus: Path) -> str:
    digest = hashlib.sha256()
    for split in "train", "dev":
        digest.update((corpus / f"{split}.conllu").read_bytes())
    return digest.hexdigest()


def _write_corpus(
    treebank: Treebank, folder: Path, lang: str | None, join_roots: bool
) -> dict[str, Any]:
    notes: list[str] = []
    lang = _usable_language(lang or treebank.language, notes)
    sentences = _assign_splits(treebank, notes)
    if join_roots:
        sentences = ((split, with_one_root(s)) for split, s in sentences)
    sizes = _write_splits(sentences, folder, notes)
    if not sizes["train"] or not sizes["dev"]:
        raise ValueError(f"{treebank.name} has too few sentences to train on.")
    if not sizes["test"]:
        notes.append("There is no test split, so the dev split stands in for it.")
        for suffix in ".conllu", ".spacy":
            shutil.copy(folder / f"dev{suffix}", folder / f"test{suffix}")
    for prefix, name in DOCUMENTS.items():
        if document := treebank.document(prefix):
            shutil.copyfile(document, folder / name)
    description = {
        "name": treebank.name,
        "lang": lang,
        "license": treebank.licence,
        "words": sizes,
        "digest": _digest(folder),
        "notes": notes,
    }
    srsly.write_json(folder / DESCRIPTION, description)
    return description


def new_docbin() -> DocBin:
    return DocBin(_ATTRS, store_user_data=True)


def _usable_language(code: str | None, notes: list[str]) -> str:
    if code is None:
        notes.append("The file names give no language, so 'xx' is used. See --lang.")
        return "xx"
    return language_code(code)


def _assign_splits(
    treebank: Treebank, notes: list[str]
) -> Iterable[tuple[str, Sentence]]:
    dev = list(treebank.sentences("dev"))
    if not dev:
        notes.append("There is no dev split, so some of train is held out for it.")
    for number, sentence in enumerate(treebank.sentences("train")):
        turn, place = divmod(number, _HELD_OUT_EVERY)
        held_out = not dev and place == 1 and turn < _HELD_OUT_MOST
        yield "dev" if held_out else "train", sentence
    yield from chain(
        (("dev", sentence) for sentence in dev),
        (("test", sentence) for sentence in treebank.sentences("test")),
    )


def _write_splits(
    sentences: Iterable[tuple[str, Sentence]], folder: Path, notes: list[str]
) -> dict[str, int]:
    vocab = Vocab()
    bins = {split: new_docbin() for split in SPLITS}
    sizes = dict.fromkeys(SPLITS, 0)
    absent = {"POS": "UPOS tags", "DEP": "trees"}
    with ExitStack() as stack:
        files = {
            split: stack.enter_context(
                (folder / f"{split}.conllu").open("w", encoding="utf-8")
            )
            for split in SPLITS
        }
        for split, sentence in sentences:
            doc = gold_doc(vocab, sentence)
            bins[split].add(doc)
            files[split].write(str(sentence))
            sizes[split] += len(doc)
            if split == "train":
                absent = {k: v for k, v in absent.items() if not doc.has_annotation(k)}
    notes += [f"The train split has no {name}." for name in absent.values()]
    for split, docs in bins.items():
        docs.to_disk(folder / f"{split}.spacy")
    return sizes
