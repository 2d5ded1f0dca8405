"""The scripts and benchmarks of the contour importer still run after the code that they import has changed."""

import ast
import importlib.util
import runpy
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import fit_slope_weights
from contour_drawing import jacksboro
from scenec_plugins import contours
from scenec_plugins.contours.solver.couplings import SHAPE_WEIGHTS
from training import maps

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("name", ["pictures", "maps", "scans", "contours"])
def test_a_benchmark_imports(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    assert any(callable(value) for value in runpy.run_path(str(ROOT / f"benchmarks/{name}.py")).values())


@pytest.mark.parametrize(
    "path", [ROOT / "scripts/train.py", *sorted(ROOT.glob("scripts/training/*.py"))], ids=lambda path: path.name
)
def test_training_imports_only_names_that_exist(path):
    """Some of these files need torch, which is too large for CI, so their imports are checked without running them."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("training."):
            tree = ast.parse(Path(importlib.util.find_spec(node.module).origin).read_text())
            defined = {getattr(own, "name", None) or getattr(own, "id", None) for own in ast.walk(tree)}
            assert {alias.name for alias in node.names} <= defined


@pytest.mark.parametrize("seed", range(12))
def test_training_data_has_lines_where_it_is_drawn(seed):
    sheet = maps.any_sheet(np.random.default_rng(seed), 160, labels=18)
    assert maps.scanned(sheet).shape == (160, 160, 3)
    levels = sheet.heights[sheet.lines.pixels[::2, ::2, 0] > 200]
    assert np.mean(abs(levels - levels.round()) < 0.3) > 0.85 if levels.size else np.ptp(sheet.heights) > 0


@pytest.mark.parametrize("model", ["segment/segmenter.onnx", "text/reader.onnx"])
def test_a_model_records_how_it_was_trained(model):
    session = onnxruntime.InferenceSession(Path(contours.__file__).parent / model)
    assert {"commit", "seed", "steps"} <= set(session.get_modelmeta().custom_metadata_map)


def test_the_solvers_weights_are_those_that_the_script_fits():
    weights, _ = fit_slope_weights.fit([jacksboro(1, 0.01)[0]], patches=40)
    assert weights == pytest.approx(SHAPE_WEIGHTS, abs=0.6)
