"""Switching Cycles to a GPU."""

from collections.abc import Callable

import blenderproc as bproc
import bpy


def switch_to(kind: str, trial_render: Callable[[], object]) -> tuple[str, ...]:
    """The names of the GPUs now in use. With none of that kind that can render, Cycles stays on the CPU."""
    preferences, cycles = bpy.context.preferences.addons["cycles"].preferences, bpy.context.scene.cycles
    # BlenderProc's choice falls back to the CPU in silence, and adds the CPU to the GPUs.
    devices = preferences.get_devices_for_type(kind.upper())
    names = tuple(device.name for device in devices if device.type != "CPU")
    if not names:
        return ()
    for device in devices:
        device.use = device.type != "CPU"
    preferences.compute_device_type, cycles.device, cycles.denoising_use_gpu = kind.upper(), "GPU", True
    try:
        # A driver may list a GPU that it is too old to run Cycles' kernels on.
        trial_render()
    except RuntimeError:
        bproc.renderer.set_render_devices(use_only_cpu=True)
        cycles.denoising_use_gpu = False
        return ()
    return names
