"""The training configs that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel has them inside the package; a checkout has them beside it.
CONFIGS = _PACKAGE / "configs"
if not CONFIGS.is_dir():
    CONFIGS = _PACKAGE.parent / "configs"


def find_config(name_or_path: str) -> Path:
    shipped = {path.stem: path for path in CONFIGS.glob("*.cfg")}
    path = shipped.get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise ValueError(
            f"The config '{name_or_path}' is neither a file nor one of: "
            f"{', '.join(sorted(shipped))}."
        )
    return path
