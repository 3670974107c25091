"""The `generate --blend` job: one image's scene, to open in Blender."""

from pathlib import Path

from blender_gen.config import MAX_IMAGES, GenerateConfig
from blender_gen.identity import conflict
from blender_gen.job import OpenRunner, beside
from blender_gen.preflight import checked_catalogue, survey
from cocoset.errors import JobError, UserError
from cocoset.files import check_writable, make_writable_folder
from cocoset.workers.tasks import Failure


def save_blend(config: GenerateConfig, out: Path, index: int, open_runner: OpenRunner) -> Path:
    """Writes OUT.INDEX.blend, and nothing in `out`, which need not exist."""
    if not 0 <= index < MAX_IMAGES:
        raise UserError(f"--blend {index}: give an image's number, from 0 to {MAX_IMAGES - 1}.")
    path = beside(out, f"{index:06d}.blend")
    if path.exists():
        raise UserError(f"{path} exists, and may hold your changes. Move or delete it.")
    catalogue = checked_catalogue(config)
    check_writable(path.parent)
    with open_runner(config, catalogue, 1) as runner:
        if reason := conflict(config, catalogue, survey(catalogue, runner, out).files, out):
            raise UserError(f"{reason} This would not be the scene of its image {index}.")
        make_writable_folder(path.parent)
        for _, result in runner.run([("save_blend", index, path)]):
            if isinstance(result, Failure):
                raise JobError(f"{path} could not be saved: {result.reason}")
    print(f"Wrote {path}")
    return path
