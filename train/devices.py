"""Where and in what precision a model runs."""

import os
from contextlib import AbstractContextManager
from typing import Any

import torch

from cocoset.errors import UserError


def choose_device(wanted: str = "auto") -> torch.device:
    """Under torchrun, each process takes the GPU of its own number."""
    if wanted == "cpu" or (wanted == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    number, count = int(os.environ.get("LOCAL_RANK", 0)), torch.cuda.device_count()
    if not torch.cuda.is_available():
        raise UserError(
            "device = 'cuda', but this PyTorch sees no GPU. Set CLUTTERGEN_TRAIN_PYTHON to a CUDA "
            "environment (see docs/gpus.md), or use the cpu preset or --set device=cpu."
        )
    if number >= count:
        raise UserError(f"torchrun started more processes on this machine than its {count} GPUs.")
    torch.cuda.set_device(number)
    return torch.device("cuda", number)


def device_name(device: torch.device) -> str:
    return str(torch.cuda.get_device_name(device)) if device.type == "cuda" else "the CPU"


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the processor has it. Emulated, it is slower than float32."""
    on_gpu = device.type == "cuda"
    native = torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device) -> AbstractContextManager[Any]:
    native = fast_dtype(device) == torch.bfloat16
    context: AbstractContextManager[Any] = torch.autocast(device.type, torch.bfloat16, enabled=native)
    return context
