"""Depth estimation, on a tiny DPT with random weights."""

import json

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import DPTConfig, DPTForDepthEstimation, DPTImageProcessor

from cocoset.errors import UserError
from cocoset.images import read_array
from train.depth import estimate


def tiny_model(folder, **options):
    torch.manual_seed(0)
    config = DPTConfig(
        hidden_size=16,
        num_hidden_layers=4,
        num_attention_heads=2,
        intermediate_size=16,
        image_size=32,
        backbone_out_indices=[0, 1, 2, 3],
        neck_hidden_sizes=[8] * 4,
        fusion_hidden_size=8,
        initializer_range=0.2,
        **options,
    )
    model = DPTForDepthEstimation(config).eval()
    with torch.no_grad():
        # Positive weights before the last ReLU, so that the prediction is not all zero.
        model.head.head[-2].weight.abs_()
    model.save_pretrained(folder)
    DPTImageProcessor(size={"height": 32, "width": 32}).save_pretrained(folder)
    return model


@pytest.mark.parametrize("kind", ["relative", "metric"])
def test_it_writes_inverse_depth_of_the_picture_as_displayed(tmp_path, kind):
    model = tiny_model(tmp_path / "model", depth_estimation_type=kind)
    shown = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(shown)).save(tmp_path / "turned.png", exif=exif)
    Image.fromarray(shown[:20]).save(tmp_path / "wide.png")
    pairs = [[str(tmp_path / f"{name}.png"), str(tmp_path / f"{name}.tiff")] for name in ("turned", "wide")]
    (tmp_path / "list.json").write_text(json.dumps(pairs))

    estimate(str(tmp_path / "model"), tmp_path / "list.json")

    with torch.no_grad():
        pixels = torch.from_numpy(shown).permute(2, 0, 1)[None] / 127.5 - 1
        expected = model(pixels).predicted_depth[0].numpy()
    assert expected.std() > 0.01
    assert read_array(tmp_path / "turned.tiff") == pytest.approx(
        1 / expected if kind == "metric" else expected, rel=1e-3
    )
    assert read_array(tmp_path / "wide.tiff").shape == (20, 32)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(UserError, match=f"--depth-model {tmp_path} cannot be loaded"):
        estimate(str(tmp_path), tmp_path / "list.json")
