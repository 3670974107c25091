"""The five global distortions, against formulas and other implementations."""

import io
import math

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, stats

from cluttergen.distortions import Context, DistortConfig, apply, degrade
from distort.blur import gaussian_blur, line_blur

PAIRS = {(0.3, 0.7), (0.2, 0.8), (0.2, 1), (0.3, 0.8), (0.2, 0.9)}
PAIRS |= {(0.3, 0.9), (0.3, 1), (0.35, 0.9), (0.35, 1), (0.4, 0.9)}


def drawn(image, name, key, **options):
    return apply(image, name, **options)[1][0][key]


@pytest.mark.parametrize(
    ("name", "key", "expected"),
    [
        ("compression", "quality", [50, 40, 30, 20, 10]),
        ("noise", "variance", [0.001, 0.00575, 0.0105, 0.01525, 0.02]),
        ("motion_blur", "length", [1, 4.5, 8, 11.5, 15]),
        ("defocus", "sigma", [0.1, 0.575, 1.05, 1.525, 2]),
        ("fog", "alpha", [0.65, 0.725, 0.8, 0.875, 0.95]),
        ("rain", "alpha", [1.5, 2.5, 3.5, 4.5, 5.5]),
    ],
)
def test_severity_takes_five_even_points(scene, name, key, expected):
    image, context = scene
    values = [drawn(image, name, key, context=context, severity=level) for level in range(1, 6)]
    assert values == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "key", "expected"),
    [
        ("compression", "quality", range(10, 51)),
        ("noise", "variance", [0.001 * step for step in range(1, 21)]),
        ("motion_blur", "length", range(1, 16)),
        ("defocus", "sigma", [0.1 * step for step in range(1, 21)]),
    ],
)
def test_without_severity_every_step_of_the_range_is_drawn(texture, name, key, expected):
    image, context = texture(4, 4), Context(diagonal=800)
    values = {drawn(image, name, key, context=context, seed=seed) for seed in range(400)}
    assert sorted(values) == pytest.approx(list(expected))


def test_lengths_scale_with_the_diagonal(texture):
    assert drawn(texture(240, 320), "motion_blur", "length", severity=5) == 7.5
    assert drawn(texture(8, 8), "defocus", "sigma", severity=5, context=Context(diagonal=1600)) == 4


def test_compression_is_jpeg_of_rgb(texture):
    image, file = texture(64, 64), io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=20)
    assert np.abs(apply(image, "compression", quality=20)[0] - np.asarray(Image.open(file), int)).max() <= 2


def test_contrast_follows_its_formula_and_draws_the_ten_pairs():
    ramp = np.arange(256, dtype=np.uint8).repeat(3).reshape(16, 16, 3)
    seen = set()
    for seed in range(100):
        result, [record] = apply(ramp, "contrast", seed=seed)
        low, high = record["low"], record["high"]
        seen.add((low, high))
        assert np.abs(result - 255 * np.clip((ramp / 255 - low) / (high - low), 0, 1)).max() <= 0.501
    assert seen == PAIRS


@pytest.mark.parametrize(("grey", "expected"), [(79, {"noise", "compression"}), (80, {"contrast"})])
def test_dark_pictures_get_noise_or_compression_for_contrast(grey, expected):
    config = DistortConfig(clean_share=0, paper_ratios=False, ratios={"contrast": 1})
    image = np.full((8, 8, 3), grey, np.uint8)
    assert {degrade(image, None, config, seed)[1][0]["name"] for seed in range(30)} == expected


@pytest.mark.parametrize("variance", [0.001, 0.01])
def test_noise_is_normal_and_independent(variance):
    result, _ = apply(np.full((400, 400, 3), 128, np.uint8), "noise", seed=0, variance=variance)
    noise = (result - 128.0) / 255
    assert noise.mean() == pytest.approx(0, abs=5e-4)
    assert noise.var() == pytest.approx(variance, rel=0.02)
    assert stats.kurtosis(noise, None) == pytest.approx(0, abs=0.1)
    sigma = 255 * math.sqrt(variance)
    far = int(2.5 * sigma) + 0.5
    assert (np.abs(255 * noise) > far).mean() == pytest.approx(2 * stats.norm.sf(far / sigma), rel=0.12)
    for axis, lag in [(0, 1), (0, 81), (1, 1), (2, 1)]:
        assert abs((noise * np.roll(noise, lag, axis)).mean()) < 0.01 * variance


def test_noise_clips_and_does_not_wrap():
    assert apply(np.zeros((64, 64, 3), np.uint8), "noise", variance=0.01, seed=0)[0].max() < 110
    assert apply(np.full((64, 64, 3), 255, np.uint8), "noise", variance=0.01, seed=0)[0].min() > 145


@pytest.mark.parametrize("severity", range(1, 6))
def test_defocus_is_a_nine_by_nine_gaussian(scene, severity):
    image, context = scene
    result, [record] = apply(image, "defocus", context, severity)
    exact = ndimage.gaussian_filter(image / 1, record["sigma"], mode="nearest", radius=4, axes=(0, 1))
    assert np.abs(result - exact).max() <= 1


@pytest.mark.parametrize("sigma", [2, 3.5, 4, 9])
def test_wide_gaussians_match_the_exact_filter(texture, sigma):
    image = texture(131, 157)
    exact = ndimage.gaussian_filter(image / 1, sigma, mode="nearest", axes=(0, 1))
    assert np.sqrt(np.mean((gaussian_blur(image, sigma) - exact) ** 2)) < 1


@pytest.mark.parametrize("length", [2.5, 4.5, 8, 15, 41])
@pytest.mark.parametrize("angle", [0, 17, 45, 90, 128, 200, 333])
def test_the_line_kernel_is_centred_and_has_its_length_and_angle(length, angle):
    point = np.zeros((81, 81), np.float32)
    point[40, 40] = 1
    kernel = line_blur(point, length, angle)
    down, right = np.mgrid[-40:41, -40:41]
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    along, across = right * cos - down * sin, right * sin + down * cos
    assert kernel.sum() == pytest.approx(1)
    assert [(kernel * along).sum(), (kernel * across).sum()] == pytest.approx([0, 0], abs=1e-4)
    # A bar of length L has deviation L / √12.
    assert math.sqrt(12 * (kernel * along**2).sum()) == pytest.approx(length, abs=1.1)
    assert math.sqrt((kernel * across**2).sum()) < 0.7


@pytest.mark.parametrize(("length", "angle"), [(5, 0), (8, 30), (15, 100), (27, 215)])
def test_motion_blur_is_the_mean_of_shifted_copies(texture, length, angle):
    image = texture(64, 80)
    step = np.array([-math.sin(math.radians(angle)), math.cos(math.radians(angle)), 0])
    offsets = np.arange(length) - (length - 1) / 2
    exact = np.mean([ndimage.shift(image / 1, step * at, order=1, mode="nearest") for at in offsets], 0)
    result, _ = apply(image, "motion_blur", length=length, angle=angle)
    assert np.sqrt(np.mean((result - exact) ** 2)) < 2.5
    assert abs(np.mean(result - exact)) < 0.1
