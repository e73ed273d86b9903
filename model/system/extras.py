"""Check for the optional packages that the serving install leaves out."""

from importlib.util import find_spec

from model.errors import SetupError

_CPU_TORCH_INDEX = "--extra-index-url https://download.pytorch.org/whl/cpu"
_TRAINING_PACKAGES = "torch", "onnx", "sacrebleu", "safetensors"


def require_training(purpose: str, *packages: str, extra: str = "train") -> None:
    """Raise a `SetupError` with the command that installs `extra`, if a package is missing.

    Without `packages`, check the main packages of the `train` extra.
    """
    for package in packages or _TRAINING_PACKAGES:
        if find_spec(package) is None:
            install = f'pip install ".[{extra}]" {_CPU_TORCH_INDEX}'
            raise SetupError(f"{purpose} needs {package}. In luong's source folder, run: {install}")
