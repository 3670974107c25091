import pytest
import torch


@pytest.fixture(scope="session")
def photos(squares, tmp_path_factory):
    return squares(tmp_path_factory.mktemp("photos"), 3, seed=2)


@pytest.fixture(scope="session")
def run(squares, train, photos, tmp_path_factory):
    """Trained just long enough to find the squares."""
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("tiny")
    settings = {"steps": 50, "batch": 4, "object_size": 30, "learning_rate": 0.003}
    train(folder / "run", [squares(folder / "data", 12)], val=photos, **settings)
    return folder / "run"
