"""The supervision that `generate` and `distort` share, with workers that fail on request."""

import os
import tempfile
from contextlib import closing
from dataclasses import replace

import psutil
import pytest
from running import Toy, finding_tests, wait_until

from cocoset.errors import UserError
from cocoset.workers import process
from cocoset.workers.limits import usable_cores, usable_memory
from cocoset.workers.local import LocalPool
from cocoset.workers.options import WorkerOptions
from cocoset.workers.scratch import scratch_folder
from cocoset.workers.tally import follow
from cocoset.workers.tasks import Failure, Recipe

TOY = Recipe(Toy, typical_bytes=2**20, timeout=120, environment=finding_tests)
MB = 2**20


def results(*tasks, recipe=TOY, workers=1):
    with closing(LocalPool(recipe, len(tasks), workers)) as pool:
        return [result for _, result in pool.run(tasks)]


@pytest.mark.parametrize("how", ["crash", "raise", "freeze", "swell"])
def test_a_failed_task_is_tried_in_a_new_worker(how, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "STALL_SECONDS", 2 if how == "freeze" else 60)
    monkeypatch.setattr(process, "usable_memory", lambda: 150 * MB)
    assert results(("misbehave", how, tmp_path / "tries", 1)) == ["done"]
    first, second = map(int, (tmp_path / "tries").read_text().split())
    assert first != second
    assert not psutil.pid_exists(first) and not psutil.pid_exists(second)


def test_a_task_that_keeps_failing_costs_three_tries_and_no_other_task(tmp_path):
    failure, pid = results(("misbehave", "crash", tmp_path / "tries", 99), ("pid",))
    assert failure == Failure("The worker stopped (Killed).")
    assert len((tmp_path / "tries").read_text().split()) == 3
    assert pid > 0


def test_a_task_has_a_time_limit(tmp_path):
    [failure] = results(("misbehave", "dawdle", tmp_path / "tries", 99), recipe=replace(TOY, timeout=0.3))
    assert "took over 0.3 s" in failure.reason


def test_a_worker_is_kept_until_it_has_grown(monkeypatch):
    monkeypatch.setattr(process, "MAX_GROWTH_BYTES", 50 * MB)
    first, *same, fresh = results(("pid",), ("grow", 30 * MB), ("grow", 30 * MB), ("pid",))
    assert same == [first, first]
    assert fresh != first


def test_a_users_mistake_stops_the_other_workers(tmp_path):
    tries = tmp_path / "tries"

    def tasks():
        yield "misbehave", "dawdle", tries, 99
        wait_until(lambda: tries.exists() and tries.read_text())
        yield ("refuse",)

    with closing(LocalPool(TOY, 2, 2)) as pool:
        with pytest.raises(UserError, match=r"a\.obj"):
            list(pool.run(tasks()))
        assert not psutil.pid_exists(int(tries.read_text()))


def test_tasks_are_drawn_only_as_workers_come_free():
    tasks = (("pid", number) for number in range(100))
    with closing(LocalPool(TOY, 100, 2)) as pool, closing(pool.run(tasks)) as finished:
        next(finished)
    assert next(tasks) == ("pid", 2)


def test_a_default_limit_yields_to_the_users_number():
    for workers, used in ((None, 1), (2, 2)):
        with closing(LocalPool(TOY, 2, workers)) as pool:
            assert len({pid for _, pid in pool.run([("pid",)] * 2, default_limit=1)}) == used


def test_failed_images_are_named_and_only_an_unbroken_row_stops_the_run(capsys):
    def outcomes(failing):
        return ((("make", index), Failure("oh") if failing(index) else None) for index in range(45))

    def error(failing):
        return follow("Making", outcomes(failing), 45, 0, lambda task: str(task[1]), seed=7)

    assert error(lambda index: False) is None
    assert "15 of 45 images kept failing, with seed 7: 0, 3, 6," in str(error(lambda index: index % 3 == 0))
    assert "Image 42 (seed 7) failed: oh" in capsys.readouterr().err
    assert "13, 14. The run stopped after 10 in a row" in str(error(lambda index: index >= 5))


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/job/step",
            {
                "job/cpu.max": "250000 100000",
                "job/memory.max": "3000",
                "job/step/cpu.max": "max 100000",
                "job/step/memory.max": "max",
            },
        ),
        ("0::/", {"cpu.max": "300000 100000", "memory.max": "9000", "memory.high": "3000"}),
        (
            "4:memory:/docker/1\n2:cpu,cpuacct:/job\n1:name=systemd:/",
            {
                "memory/memory.limit_in_bytes": "3000",
                "cpu,cpuacct/cpu.cfs_quota_us": "-1",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "cpu,cpuacct/job/cpu.cfs_quota_us": "150000",
                "cpu,cpuacct/job/cpu.cfs_period_us": "50000",
            },
        ),
    ],
)
def test_control_groups_limit_cores_and_memory(membership, files, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    assert (usable_cores(tmp_path), usable_memory(tmp_path)) == (64, psutil.virtual_memory().total)
    texts = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert (usable_cores(tmp_path), usable_memory(tmp_path)) == (3, 3000)


@pytest.mark.parametrize(("cores", "megabytes", "size"), [(8, 100, 8), (8, 3, 3), (8, 0.5, 1), (64, 100, 20)])
def test_the_default_number_of_workers(cores, megabytes, size, monkeypatch):
    monkeypatch.setattr("cocoset.workers.local.usable_cores", lambda: cores)
    monkeypatch.setattr("cocoset.workers.local.usable_memory", lambda: int(megabytes * MB))
    assert LocalPool(TOY, tasks=20).size == size


def test_scratch_folders_in_use_and_other_folders_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (other := tmp_path / "cluttergen-notes").mkdir()
    with scratch_folder() as first, scratch_folder() as second:
        assert set(tmp_path.iterdir()) == {other, first, second}
    assert list(tmp_path.iterdir()) == [other]


@pytest.mark.parametrize(
    "option", [{"workers": 0}, {"timeout": 0}, {"timeout": float("nan")}, {"scheduler": ""}]
)
def test_bad_options_are_named(option):
    with pytest.raises(UserError, match=f"--{next(iter(option))}"):
        WorkerOptions(**option)
