"""The effects beyond the paper, each against its formula."""

import numpy as np
import pytest
from scipy import ndimage

from cluttergen.distortions import Context, DistortConfig, apply, degrade


def decode(image):
    level = image / 255
    return np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)


def encode(light):
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def ray_lengths(depth, K):
    rows, columns = np.indices(depth.shape)
    rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(K).T
    return (depth * np.linalg.norm(rays, axis=2))[..., None]


K = np.array([[100.0, 0, 70], [0, 100, 50], [0, 0, 1]])


def test_scattering_fog_is_koschmieders_law(scene):
    image, context = scene
    result, _ = apply(image, "scattering_fog", Context(context.depth, K=K), visibility_m=30, airlight=0.7)
    passed = np.exp(-3.912 * ray_lengths(context.depth, K) / 30)
    assert np.abs(result - encode(decode(image) * passed + 0.7 * (1 - passed))).max() < 0.6


def test_two_percent_of_contrast_is_left_at_the_visibility():
    config = DistortConfig(only="scattering_fog", visibility_m=250)
    result, [record] = degrade(np.zeros((1, 1, 3), np.uint8), Context(np.float32([[250]])), config, 0)
    assert 1 - decode(result) / record["airlight"] == pytest.approx(0.02, abs=0.006)


def test_smog_follows_angstroms_law(scene):
    image, context = scene
    air = np.array([0.5, 0.4, 0.3])
    result, _ = apply(
        image, "smog", Context(context.depth, K=K), visibility_m=20, airlight=air.tolist(), angstrom=1.5
    )
    passed = np.exp(-3.912 / 20 * (550 / np.array([610, 550, 465])) ** 1.5 * ray_lengths(context.depth, K))
    assert np.abs(result - encode(decode(image) * passed + air * (1 - passed))).max() < 0.6


@pytest.mark.parametrize(("depth", "expected"), [(10, 1), (40, 2), (np.inf, 2)])
def test_shimmer_grows_with_the_root_of_the_path(depth, expected):
    # Each pixel's colour tells where it came from.
    rows, columns = np.indices((250, 250))
    image = np.uint8(np.stack([columns, rows, rows], -1))
    context = Context(np.full((250, 250), depth, np.float32))
    result, _ = apply(image, "heat_shimmer", context, seed=0, shift_px=2, path_m=40, eddy_px=8)
    shifts = (result - image / 1)[10:-10, 10:-10, :2]
    assert np.sqrt(shifts.var((0, 1)) - 1 / 12) == pytest.approx([expected] * 2, rel=0.06)
    assert np.abs(shifts.mean((0, 1))).max() < 0.15


@pytest.mark.parametrize("level", [60, 120, 180])
def test_sensor_noise_has_shot_and_read_variance_and_its_gains(level):
    gains = np.array([1.2, 1, 0.8])
    image = np.full((300, 300, 3), level, np.uint8)
    result, _ = apply(
        image, "sensor_noise", seed=0, white_electrons=900, read_electrons=5, gains=gains.tolist()
    )
    counted, expected = decode(result) * 900 / gains, decode(level) * 900
    assert counted.mean((0, 1)) == pytest.approx([expected] * 3, rel=0.005)
    assert counted.var((0, 1)) == pytest.approx([expected + 25] * 3, rel=0.04)


def through_lens(image, depth):
    """Focused at 2 m, with circles of 40 px at infinity."""
    return apply(image, "lens_defocus", Context(np.float32(depth)), focus_m=2, aperture_mm=80, focal_px=1000)[
        0
    ]


@pytest.mark.parametrize("z", [1, 1.4, 1.75, 2.15, 2.25, 2.4, 2.7, 4, 10, np.inf])
def test_the_circle_of_confusion_is_the_thin_lens_one(z):
    # Thin lens: a focal length f images 2 m onto a sensor at v = 1000 px, and z at v(z).
    sensor = 0.05
    focal = 1 / (1 / 2 + 1 / sensor)
    sharp_at = 1 / (1 / focal - 1 / z)
    diameter = 0.08 * abs(sensor - sharp_at) / sharp_at * 1000 / sensor
    variances = []
    for edge in range(96, 112, 3):
        image = np.zeros((16, 208, 3), np.uint8)
        image[:, edge:] = 255
        spread = np.diff(through_lens(image, np.full((16, 208), z))[8, :, 0] / 255)
        variances.append(spread @ (np.arange(207) - edge + 1) ** 2)
    # A disc of diameter d has deviation d / 4. Layers are 1.4 apart, so d is within 19%.
    assert 4 * np.sqrt(np.mean(variances)) == pytest.approx(diameter, rel=0.19)


@pytest.mark.parametrize("behind", [2.15, 2.5, 4, np.inf])
def test_a_focused_object_is_untouched_and_casts_no_halo(behind):
    image, depth = np.full((99, 131, 3), (0, 200, 0), np.uint8), np.full((99, 131), behind)
    image[31:60, 41:90], depth[31:60, 41:90] = (255, 0, 0), 2
    assert np.abs(through_lens(image, depth) - image / 1).max() <= 1


def test_a_large_picture_has_no_halo_and_the_same_blur():
    image, depth = np.full((21, 2501, 3), (0, 200, 0), np.uint8), np.full((21, 2501), 4.0)
    image[:, 301:600], depth[:, 301:600] = (255, 0, 0), 2
    image[:, 2000:, 2] = 255
    result = through_lens(image, depth)
    assert np.abs(result - image / 1)[..., :2].max() <= 1
    spread = np.diff(result[10, :, 2] / 255)
    assert 4 * np.sqrt(spread @ (np.arange(2500) - 1999) ** 2) == pytest.approx(20, rel=0.19)


def test_a_near_object_fades_evenly_over_a_sharp_background(texture):
    image, depth = np.zeros((64, 160, 3), np.uint8), np.full((64, 160), 2.0)
    image[..., 1] = texture(64, 160)[..., 1]
    image[:, :80], depth[:, :80] = (255, 0, 0), 1.25
    result = through_lens(image, depth)
    disc = np.hypot(*np.mgrid[-12:13, -12:13]) <= 12
    exact = ndimage.convolve(image[..., 0] / 1, disc / disc.sum(), mode="nearest")
    assert np.abs(result[..., 0] - exact).max() < 16
    assert np.array_equal(result[:, 112:], image[:, 112:])


def test_a_slanted_surface_shows_no_seams():
    image = np.full((200, 64, 3), (30, 140, 250), np.uint8)
    depth = np.repeat(np.geomspace(0.8, 30, 200)[:, None], 64, axis=1)
    assert np.abs(through_lens(image, depth) - image / 1).max() <= 1
