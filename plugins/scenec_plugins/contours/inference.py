"""Loads the neural networks, which `scripts/train.py` makes."""

import os
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load_network(path: Path) -> Any:
    """An onnxruntime session, which threads may share."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read as the library loads.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Tiles are read side by side instead.
    options.enable_cpu_mem_arena = False  # An arena would hold its memory for the rest of the job.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
