"""Translation models and inference: text processing, decoding, markup and the bundle format.

Only `network` and the TorchScript runtime import torch.
"""

import os

# onnxruntime reads this once, on import, and otherwise writes a device id and reports usage.
# Every module of ours that imports it has imported this package first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# We multiply no large matrices in numpy, whose BLAS would start a thread for each host core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
