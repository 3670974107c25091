"""Shader nodes in a line each."""

from typing import Any


def add(tree: Any, kind: str, inputs: dict[Any, Any] | None = None, **properties: Any) -> Any:
    """A new node. Each of `inputs` is a value or another node's output."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in properties.items():
        setattr(node, name, value)
    for key, value in (inputs or {}).items():
        feed(tree, value, node.inputs[key])
    return node


def feed(tree: Any, value: Any, socket: Any) -> None:
    if hasattr(value, "is_output"):
        tree.links.new(value, socket)
    else:
        socket.default_value = value


def source(socket: Any) -> Any:
    """What an input receives: an output, or its own value."""
    return socket.links[0].from_socket if socket.is_linked else socket.default_value


def recolour(tree: Any, socket: Any) -> None:
    """Let each object shift this colour by the hue, saturation and value in its own `color`.

    Copies then share one material, and no shader is compiled again between images.
    """
    shift = add(tree, "SeparateColor", {0: add(tree, "ObjectInfo").outputs["Color"]}).outputs
    inputs = {"Hue": shift[0], "Saturation": shift[1], "Value": shift[2]}
    tree.links.new(add(tree, "HueSaturation", {**inputs, "Color": source(socket)}).outputs[0], socket)
