"""Trains a network of the contour importer on maps that it draws:  train.py segmenter|reader [--steps N] [--out FILE]

It needs `pip install torch onnx` beside scenec, and the Debian fonts that `training/lettering.py` names.
The seed is fixed. On one Arm core the segmenter takes 80 minutes, and the reader 30.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from training.fitting import fit, save
from training.lessons import Reading, Segmenting
from training.quantising import quantise

PLUGIN = Path(__file__).parent.parent / "plugins/scenec_plugins/contours"
NETWORKS = {
    "segmenter": (Segmenting, 12_000, PLUGIN / "segment/segmenter.onnx"),
    "reader": (Reading, 8_000, PLUGIN / "segment/reader.onnx"),
}
SAVED_EVERY = 250  # steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    course, steps, path = NETWORKS[arguments.network]
    path = arguments.out or path

    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.backends.mkldnn.enabled = False  # On Arm it is slower.
    lessons = course(np.random.default_rng(0))
    network = course.network().to(memory_format=torch.channels_last)
    losses = []
    for step, loss in enumerate(fit(network, lessons.loss, arguments.steps or steps), 1):
        losses.append(loss)
        if step % SAVED_EVERY == 0:
            save(network, course.example, course.free_axes, course.outputs, path)
            print(f"step {step}: loss {np.mean(losses[-SAVED_EVERY:]):.4f}", flush=True)
    if arguments.network == "segmenter":
        quantise(path, path)


if __name__ == "__main__":
    main()
