import pytest
from scenery import SMALL


@pytest.fixture(scope="session")
def dataset(command, tmp_path_factory):
    """An unbroken run with two workers."""
    folder = tmp_path_factory.mktemp("jeu de données")
    done = command("generate", *SMALL, "--images", 6, "--workers", 2, "--out", folder)
    assert "6/6" in done.stderr
    return folder
