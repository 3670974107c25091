"""Runs that are killed, starved or damaged end as an unbroken one does."""

import os
import shutil
import signal

import pytest
from running import children, has_ended, started, wait_until
from scenery import SMALL, contents, labels, shots

from cocoset.check import check_dataset
from cocoset.errors import UserError
from cocoset.store import open_store


def arguments(out, images=6):
    return ["generate", *SMALL, "--workers", 1, "--images", images, "--out", out]


def written(folder):
    """When each image's file was written."""
    return {str(path.relative_to(folder)): path.stat().st_mtime_ns for path in folder.glob("*/[0-9]*")}


def paused_after(process, out, images):
    """The run's worker, stopped during the image that follows that many."""
    wait_until((out / f"records/{images - 1:06d}.json").exists, process)
    [worker] = children(process)
    worker.suspend()
    return worker


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGTERM, 130), (signal.SIGINT, 130)]
)
def test_a_run_stopped_during_image_4_of_6_carries_on(dataset, command, tmp_path, stop, status):
    out, temporary = tmp_path / "out", tmp_path / "tmp"
    temporary.mkdir()
    environment = {**os.environ, "TMPDIR": str(temporary)}

    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with started(*arguments(out), env=environment, preexec_fn=as_in_a_terminal) as process:
        worker = paused_after(process, out, 3)
        with pytest.raises(UserError, match="Another run"), open_store(out, {}, {}):
            pass
        process.send_signal(stop)
        assert process.wait() == status
    wait_until(lambda: has_ended(worker))
    first = {name: time for name, time in written(out).items() if int(name.split("/")[1][:6]) < 3}
    assert len(first) == 15
    if stop != signal.SIGKILL:
        assert 3 <= len(shots(out)) < 6
        assert not [*temporary.iterdir(), *out.rglob(".*")]
    command(*arguments(out), env=environment)
    assert first.items() <= written(out).items()
    assert labels(out) == labels(dataset)
    assert not [*temporary.iterdir(), *out.rglob(".*")]
    check_dataset(out)


def test_a_crashed_worker_is_replaced(dataset, tmp_path):
    with started(*arguments(tmp_path)) as process:
        paused_after(process, tmp_path, 1).kill()
        assert process.wait() == 0
    assert labels(tmp_path) == labels(dataset)


def test_a_full_disk_leaves_whole_images_and_the_run_can_be_extended(dataset, command, tmp_path):
    with started(*arguments(tmp_path, images=5)) as process:
        worker = paused_after(process, tmp_path, 1)
        (tmp_path / f"instances/.000003.png.{worker.pid}.partial").symlink_to("/dev/full")
        worker.resume()
        assert process.wait() == 1
        assert "No space left on device. Make room, and repeat the command." in process.stderr.read()
    assert has_ended(worker)
    assert [shot.image["id"] for shot in shots(tmp_path)] == [0, 1, 2]
    command(*arguments(tmp_path))
    assert labels(tmp_path) == labels(dataset)


def test_an_image_that_keeps_failing_is_named_and_the_others_are_made(dataset, tmp_path):
    out = shutil.copytree(dataset, tmp_path / "out")
    for name in ("records/000002.json", "records/000004.json", "images/000002.jpg"):
        (out / name).unlink()
    (out / "images/000002.jpg").mkdir()
    with started(*arguments(out)) as process:
        assert "1 of 6 images kept failing, with seed 0: 2." in process.stderr.read()
        assert process.wait() == 1
    assert [shot.image["id"] for shot in shots(out)] == [0, 1, 3, 4, 5]


def test_check_finds_damage_and_generate_redoes_just_that(dataset, command, tmp_path):
    out = shutil.copytree(dataset, tmp_path / "out")
    (out / "depth/000000.tiff").unlink()
    os.truncate(out / "images/000002.jpg", 900)
    shutil.copy(out / "instances/000000.png", out / "instances/000005.png")
    before = written(out)
    said = command("check", out, status=2).stderr.splitlines()
    assert [line.strip().removeprefix(f"{out}/") for line in said[1:]] == [
        "depth/000000.tiff is missing.",
        "images/000002.jpg is cut short.",
        "instances/000005.png disagrees with the masks in its image's labels.",
    ]
    command(*arguments(out))
    redone = {name.split("/")[1][:6] for name, _ in written(out).items() - before.items()}
    assert redone == {"000000", "000002", "000005"}
    assert labels(out) == labels(dataset)
    assert contents(out).keys() == contents(dataset).keys()
    check_dataset(out)
