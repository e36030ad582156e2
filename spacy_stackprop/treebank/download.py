"""Getting a Universal Dependencies treebank from its repository."""

import gzip
import os
import re
import shutil
import tarfile
import zlib
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.error import HTTPError
from urllib.request import urlopen

from ..storage.files import replacing
from .folder import Treebank, is_treebank_file

RELEASE = "r2.16"
DOWNLOADS = Path("treebanks")
_REPOSITORIES = "https://github.com/UniversalDependencies"
_NAME = re.compile(r"UD_[A-Za-z_]+-[A-Za-z0-9_]+")
_RELEASE = re.compile(r"r?([0-9]+\.[0-9]+)")
_MAX_FILE_BYTES = 2**31


def fetch(treebank: str, downloads: Path, release: str = RELEASE) -> Path:
    """A treebank's folder. A UD name that is not also a path is downloaded."""
    if Path(treebank).exists():
        return Path(treebank)
    if not _NAME.fullmatch(treebank):
        raise ValueError(
            f"'{treebank}' is neither a folder nor a UD name such as UD_English-EWT."
        )
    if (number := _RELEASE.fullmatch(release)) is None:
        raise ValueError(f"'{release}' is not a UD release such as {RELEASE}.")
    tag = f"r{number[1]}"
    folder = downloads / tag / treebank
    if not folder.exists():
        base = os.environ.get("STACKPROP_UD_URL", _REPOSITORIES).rstrip("/")
        url = f"{base}/{treebank}/archive/refs/tags/{tag}.tar.gz"
        with replacing(folder) as new:
            new.mkdir()
            _download(url, new)
            if not Treebank(treebank, list(new.iterdir())).data_files:
                raise ValueError(f"{url} holds no .conllu files.")
    return folder


def _download(url: str, folder: Path) -> None:
    try:
        with urlopen(url, timeout=60) as response, gzip.open(response) as stream:
            with tarfile.open(fileobj=stream, mode="r|") as archive:
                _unpack(archive, folder)
            # Read to the end, where gzip checks its sum.
            while stream.read(2**20):
                pass
    except HTTPError as error:
        hint = " Check the treebank's name and the release." * (error.code == 404)
        raise ValueError(f"Cannot download {url}: {error}.{hint}") from None
    except (OSError, EOFError, HTTPException, tarfile.TarError, zlib.error) as error:
        raise ValueError(f"Cannot download {url}: {error}.") from None


def _unpack(archive: tarfile.TarFile, folder: Path) -> None:
    for member in archive:
        parts = PurePosixPath(member.name).parts
        wanted = len(parts) == 2 and all(Path(p).name == p != ".." for p in parts)
        if wanted and member.isfile() and is_treebank_file(parts[1]):
            if member.size > _MAX_FILE_BYTES:
                raise ValueError(f"{member.name} is larger than the limit of 2 GB.")
            source = archive.extractfile(member)
            assert source is not None
            with (folder / parts[1]).open("wb") as target:
                shutil.copyfileobj(source, target)
