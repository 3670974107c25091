"""A file for `torch.jit.load` and LibTorch."""

import io

import torch

from train.exports.graph import Graph

FILE = "model.torchscript"


def serialised(graph: Graph, example: torch.Tensor, notes: dict[str, str]) -> bytes:
    content = io.BytesIO()
    torch.jit.save(torch.jit.trace(graph, example, check_trace=False), content, _extra_files=notes)
    return content.getvalue()
