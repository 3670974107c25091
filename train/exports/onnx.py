"""A file for ONNX Runtime."""

import io

import onnx  # type: ignore[import-not-found]
import torch

from train.exports.graph import OUTPUTS, Graph

FILE = "model.onnx"

_OPSET = 17


def serialised(graph: Graph, example: torch.Tensor, notes: dict[str, str]) -> bytes:
    content = io.BytesIO()
    axes = {name: {0: "objects"} for name in OUTPUTS}
    axes |= {"picture": {0: "height", 1: "width"}, "masks": {0: "objects", 1: "height", 2: "width"}}
    # detectron2 is written to be traced, and not for torch.export.
    torch.onnx.export(
        graph,
        (example,),
        content,
        dynamo=False,
        opset_version=_OPSET,
        input_names=["picture"],
        output_names=list(OUTPUTS),
        dynamic_axes=axes,
    )
    model = onnx.load_from_string(content.getvalue())
    onnx.helper.set_model_props(model, notes)
    return bytes(model.SerializeToString())
