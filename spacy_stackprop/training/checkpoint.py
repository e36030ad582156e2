"""All that a stopped run needs to go on as if it had not stopped, in one file."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file
from spacy.language import Language
from thinc.api import Ops, Optimizer, get_current_ops, to_numpy
lazy import torch

from ..layers.shim import NetworkShim
from ..pipeline.base import whole_models

CHECKPOINT = "checkpoint.safetensors"


@dataclass
class Progress:
    config: str  # the settings that were asked for
    digest: str  # of the corpus, and of any model-labelled text
    # Version 0.2.0 kept neither the language nor the digest of the files that are read.
    lang: str = ""
    files: str = ""
    step: int = 0
    best_step: int = 0
    best_score: float = -1.0
    # The dev scores at each evaluation.
    curve: list[dict[str, Any]] = field(default_factory=list)


def read_progress(path: Path) -> Progress:
    try:
        with safe_open(path, "np") as file:
            return Progress(**json.loads(file.metadata()["progress"]))
    except SafetensorError, KeyError, TypeError:
        raise ValueError(
            f"{path} is damaged, or is not a checkpoint of ours. Move it away."
        ) from None


def save(path: Path, nlp: Language, optimizer: Optimizer, progress: Progress) -> None:
    arrays = {"random": torch.get_rng_state().numpy()}
    _seed_other_generators()
    for name, pipe, _ in whole_models(nlp):
        arrays[f"pipe/{name}"] = np.frombuffer(pipe.to_bytes(), np.uint8)
    places = {key: place for place, key in enumerate(_homes(nlp))}
    for name, table in _tables(optimizer).items():
        for key, value in table.items():
            array = value if np.isscalar(value) else to_numpy(value)
            arrays[f"{name}/{places[key]}"] = np.asarray(array, order="C")
    try:
        save_file(arrays, path, {"progress": json.dumps(asdict(progress))})
    except SafetensorError as error:
        raise OSError(f"The checkpoint could not be written: {error}") from None


def restore(path: Path, nlp: Language, optimizer: Optimizer) -> None:
    arrays = load_file(path)
    for name, pipe, _ in whole_models(nlp):
        pipe.from_bytes(arrays.pop(f"pipe/{name}").tobytes())
    torch.set_rng_state(torch.from_numpy(arrays.pop("random")))
    _seed_other_generators()
    homes, tables = list(_homes(nlp).items()), _tables(optimizer)
    for label, value in arrays.items():
        name, place = label.split("/")
        key, ops = homes[int(place)]
        aligned: Any = torch.tensor(value).numpy()
        tables[name][key] = ops.asarray(aligned) if value.ndim else int(value)


def _seed_other_generators() -> None:
    """From torch's on the CPU, the one that is saved. CuPy's state cannot be read.

    Thinc's dropout draws from NumPy or CuPy, and a transformer's from its device.
    """
    seed = zlib.crc32(torch.get_rng_state().numpy().tobytes())
    get_current_ops().xp.random.seed(seed)
    torch.cuda.manual_seed_all(seed)


def _homes(nlp: Language) -> dict[tuple[int, str], Ops]:
    """Each parameter's device by its optimizer key, whose id changes on a restart."""
    homes: dict[tuple[int, str], Ops] = {}
    for _, _, model in whole_models(nlp):
        for node in model.walk():
            names = [(node.id, name) for name in node.param_names]
            for shim in node.shims:
                if isinstance(shim, NetworkShim):
                    names += [key for key, _ in shim.learner.keyed_parameters()]
                else:
                    names += [(shim.id, n) for n, _ in shim._model.named_parameters()]
            homes |= dict.fromkeys(names, node.ops)
    return homes


def _tables(optimizer: Optimizer) -> dict[str, Any]:
    """Its state by parameter: Thinc's own, and whatever a subclass adds."""
    names = "mom1", "mom2", "averages", "nr_update", *getattr(optimizer, "__dict__", ())
    tables = {name: getattr(optimizer, name) for name in names}
    return {name: table for name, table in tables.items() if isinstance(table, dict)}
