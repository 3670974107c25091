"""What Cycles can render on."""

from collections.abc import Callable
from dataclasses import dataclass

from cocoset.errors import UserError

GPU_KINDS = ("optix", "cuda", "hip", "metal", "oneapi")
"""Best first."""
DEVICES = ("auto", "cpu", "gpu", *GPU_KINDS)


@dataclass(frozen=True)
class Device:
    kind: str = "cpu"
    gpus: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{', '.join(self.gpus)} ({self.kind})" if self.gpus else "the CPU"


def choose_device(wanted: str, working_gpus: Callable[[str], tuple[str, ...]]) -> Device:
    """`working_gpus` names those of one kind, and is not asked again once it has found any."""
    kinds = GPU_KINDS if wanted in ("auto", "gpu") else () if wanted == "cpu" else (wanted,)
    for kind in kinds:
        if gpus := working_gpus(kind):
            return Device(kind, gpus)
    if wanted not in ("auto", "cpu"):
        raise UserError(
            f"--device {wanted}: Cycles finds no GPU that works with {', '.join(kinds)}. "
            "Install its driver, or use --device auto or cpu."
        )
    return Device()
