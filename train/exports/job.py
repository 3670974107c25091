"""The `export` job for a run."""

import importlib
import json
from operator import methodcaller
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import torch
from detectron2.modeling.roi_heads import fast_rcnn, mask_head

from cocoset.errors import UserError
from cocoset.files import check_writable, make_writable_folder, write_bytes
from train import runs
from train.exports.graph import Graph
from train.threshold import choose_min_score


def export_model(run: Path, format_name: str, out: Path, min_score: float | None = None) -> Path:
    """`format_name` is a module of this package, with a `FILE` name and a function `serialised`."""
    writer = importlib.import_module(f"train.exports.{format_name}")
    file: Path = out / writer.FILE
    if file.exists():
        raise UserError(f"{file} exists. Remove it, or choose another --out.")
    check_writable(out)
    model, spec = runs.load_model(run, "cpu")
    graph = Graph(model, spec, choose_min_score(run, min_score)).eval().requires_grad_(False)
    notes = {"classes": json.dumps(spec.classes), "min_score": json.dumps(graph.min_score)}
    with torch.no_grad(), _traced_len(fast_rcnn), _traced_len(mask_head):
        content = writer.serialised(graph, torch.zeros(90, 120, 3, dtype=torch.uint8), notes)
    make_writable_folder(out)
    write_bytes(file, content)
    print(f"Wrote {file}")
    return file


def _traced_len(module: ModuleType) -> Any:
    """`len` would fix a count at the example's. detectron2's own patch for this needs Caffe2."""
    return mock.patch.object(module, "len", methodcaller("__len__"), create=True)
