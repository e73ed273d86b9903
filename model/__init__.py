"""What a translation model is, and how it runs. Only `network` and one runtime need torch."""

import os

# onnxruntime reads this once, on import, and otherwise writes a device id and reports usage.
# Every module of ours that imports it has imported this package first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# numpy multiplies nothing large here, and would start a thread for each core of the host.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
