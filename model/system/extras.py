"""What the serving install leaves out."""

from importlib.util import find_spec

from model.errors import SetupError

_INDEX = "--extra-index-url https://download.pytorch.org/whl/cpu"


def require_training(purpose: str, *packages: str, extra: str = "train") -> None:
    """Name the command that installs `packages`, by default all of the extra, if one is missing."""
    for package in packages or ("torch", "onnx", "sacrebleu", "safetensors"):
        if find_spec(package) is None:
            install = f'pip install ".[{extra}]" {_INDEX}'
            raise SetupError(f"{purpose} needs {package}. In luong's source folder, run: {install}")
