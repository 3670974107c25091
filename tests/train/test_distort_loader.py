"""The guide's PyTorch dataset, in data-loader workers."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch

GUIDE = Path(__file__).parents[2] / "docs/distortions-library.md"


@pytest.mark.filterwarnings("ignore")
def test_workers_and_epochs_differ_and_a_torch_seed_repeats_them():
    [code] = re.findall(r"```python\n(import torch.*?)```", GUIDE.read_text(), re.S)
    image = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    names = {"samples": [(image, np.ones((96, 128), np.float32), {"red": image[..., 0] > 99})] * 16}
    exec(code, names)
    torch.manual_seed(0)
    first, second = list(names["loader"]), list(names["loader"])
    torch.manual_seed(0)
    assert first[0].shape == (8, 3, 96, 128)
    assert not torch.equal(first[0], first[1])
    assert not torch.equal(first[0], second[0])
    assert all(map(torch.equal, first, list(names["loader"])))
