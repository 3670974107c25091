"""A model from its spec."""

import torch

from cocoset.dataset import name_key
from cocoset.errors import UserError
from train.models.base import MaskRCNN, ModelSpec


def build_model(spec: ModelSpec, pretrained: bool) -> MaskRCNN:
    """On the CPU. `pretrained` loads the published weights that training starts from."""
    if pretrained and (file := spec.network.weights) and not file.is_file():
        raise UserError(f"network.weights = {file} is not a file.")
    if spec.network.kind == "zoo":
        from train.models.zoo import ZooRCNN

        return ZooRCNN(spec, pretrained)
    from train.models.compact import CompactRCNN

    model: MaskRCNN = CompactRCNN(spec, pretrained).to(memory_format=torch.channels_last)
    return model


def inherit(model: MaskRCNN, classes: list[str], earlier: MaskRCNN, earlier_classes: list[str]) -> None:
    """Take over the weights of an earlier model of the same network. Classes that it lacks start afresh."""
    state, stored = model.state_dict(), earlier.state_dict()
    places = {name_key(name): place for place, name in enumerate(earlier_classes)}
    for key, values in state.items():
        rows = model.class_layers().get(key.rpartition(".")[0])
        if not rows:
            values.copy_(stored[key])
            continue
        values[len(classes) * rows :] = stored[key][len(earlier_classes) * rows :]
        for place, name in enumerate(classes):
            if (old := places.get(name_key(name))) is not None:
                values[place * rows : (place + 1) * rows] = stored[key][old * rows : (old + 1) * rows]
