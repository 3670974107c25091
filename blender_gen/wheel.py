"""Makes the `bpy` wheel stand in for the Blender installation that BlenderProc expects.

`python -m blender_gen.wheel ARGUMENTS` is BlenderProc's own command line on top of the wheel.
"""

import importlib
import os
import runpy
import shlex
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any

from cocoset.errors import UserError
from cocoset.workers.scratch import scratch_folder

_INSIDE = "INSIDE_OF_THE_INTERNAL_BLENDER_PYTHON_ENVIRONMENT"
_OUTSIDE = "OUTSIDE_OF_THE_INTERNAL_BLENDER_PYTHON_ENVIRONMENT_BUT_IN_RUN_SCRIPT"
_INSTALL_LIBRARIES = """\
It needs some system libraries even without a display. One of these installs them all:
  sudo apt install libgl1 libgomp1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1
  sudo dnf install libglvnd-glx libgomp libSM libXfixes libXi libxkbcommon libXrender libXxf86vm
  conda install -c conda-forge libgl libxkbcommon xorg-lib{sm,xfixes,xi,xrender,xxf86vm}"""


def blender_environment() -> dict[str, str]:
    """Variables for a process that imports `bpy`, and no other: the library path breaks the system's ssh."""
    libraries = [str(Path(sys.base_prefix, "lib")), os.environ.get("LD_LIBRARY_PATH")]
    return {**os.environ, "LD_LIBRARY_PATH": os.pathsep.join(filter(None, libraries))}


def import_blenderproc(blender_argv: list[str]) -> None:
    """Import BlenderProc as `blenderproc run` would, less its pip installs and its edit of `sys.path`."""
    try:
        importlib.import_module("bpy")
    except ImportError as error:
        raise UserError(f"Blender cannot start: {error}.\n{_INSTALL_LIBRARIES}") from None
    # Outside Blender the package holds only its set-up code, which can then be changed before it runs.
    os.environ.pop(_INSIDE, None)
    os.environ[_OUTSIDE] = "1"
    setup = importlib.import_module("blenderproc.python.utility.SetupUtility").SetupUtility
    setup.setup_pip = staticmethod(lambda *_, **__: sys.prefix)
    os.environ[_INSIDE] = "1"
    path, sys.argv = sys.path.copy(), blender_argv
    package = sys.modules["blenderproc"]
    # The package removes its own folder from the path once, so list it twice.
    sys.path.append(str(Path(package.__path__[0]).parent))
    importlib.reload(package)
    sys.path[:] = path
    _hide_language_setting(sys.modules["blenderproc.python.utility.Initializer"])


def _hide_language_setting(initializer: Any) -> None:
    """`bproc.init()` sets the interface's language unless it is English, and the wheel has no languages."""

    class Overlay:
        def __init__(self, real: Any, **replaced: Any) -> None:
            self.__dict__.update(replaced, _real=real)

        def __getattr__(self, name: str) -> Any:
            return getattr(self._real, name)

    preferences = Overlay(None, view=Overlay(None, language="en_US"))
    initializer.bpy = Overlay(
        initializer.bpy, context=Overlay(initializer.bpy.context, preferences=preferences)
    )


def _act_as_blender() -> None:
    script = sys.argv[sys.argv.index("--python") + 1]
    status = 0
    try:
        import_blenderproc(sys.argv)
        runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    # The wheel can crash while Python shuts down, which would hide the script's own status.
    os._exit(status)


def _run_blenderproc(arguments: list[str]) -> int:
    # The script would never see it, and would render a whole dataset.
    if any(argument.partition("=")[0] == "--blend" for argument in arguments):
        message = "BlenderProc takes --blend for its own --blender-install-path. Use ./run generate."
        print(f"error: {message}", file=sys.stderr)
        return 2
    os.environ[_OUTSIDE] = "1"
    command = [sys.executable, "-P", "-m", "blenderproc", *arguments]
    own_blender = any(argument.startswith("--custom-blender-path") for argument in arguments)
    if own_blender or arguments[:1] not in (["run"], ["quickstart"]):
        return subprocess.call(command)
    with scratch_folder() as folder:
        Path(folder, "4.2").mkdir()
        blender = Path(folder, "blender")
        blender.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m blender_gen.wheel "$@"\n')
        blender.chmod(0o700)
        return subprocess.call([*command, "--custom-blender-path", str(folder)], env=blender_environment())


if __name__ == "__main__":
    if sys.argv[1:2] == ["--background"]:
        _act_as_blender()
    else:
        sys.exit(_run_blenderproc(sys.argv[1:]))
