"""Turns the segmenter's convolutions into 8-bit ones, which run about three times as fast."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnxruntime import GraphOptimizationLevel, InferenceSession, SessionOptions, quantization

from training.maps import any_sheet, scanned

_SHEETS = 60


class _Examples(quantization.CalibrationDataReader):
    def __init__(self) -> None:
        random = np.random.default_rng(1)
        self._sheets = (scanned(any_sheet(random, 320, labels=18)) for _ in range(_SHEETS))

    def get_next(self) -> dict[str, np.ndarray] | None:
        pixels = next(self._sheets, None)
        return None if pixels is None else {"pixels": pixels.transpose(2, 0, 1)[None] / np.float32(255)}


def quantise(source: Path, target: Path) -> None:
    """The last layers stay as they are, since a line's place is read from small differences in their answers."""
    with TemporaryDirectory() as folder:
        options = SessionOptions()
        options.graph_optimization_level = GraphOptimizationLevel.ORT_ENABLE_BASIC  # This widens the weights.
        options.optimized_model_filepath = str(plain := Path(folder, "plain.onnx"))
        InferenceSession(source, options)
        last = [node.name for node in onnx.load(plain).graph.node if node.name.startswith(("/lines", "/marks"))]
        quantization.quantize_static(
            plain,
            target,
            _Examples(),
            quantization.QuantFormat.QOperator,
            ["Conv", "Relu", "Add", "Resize"],
            per_channel=True,
            reduce_range=True,  # With all eight bits, sums overflow on older x86 processors.
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            nodes_to_exclude=last,
        )
