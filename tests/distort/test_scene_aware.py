"""Local defocus, rain, fog and backlight, with the paper's test values."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

from cluttergen.distortions import Context, DistortConfig, apply, degrade, from_inverse
from distort.effects.fog import fog_mask, veiled
from distort.effects.local_defocus import ZONE_STARTS, zones
from distort.effects.rain import fill_veil
from distort.pixels import screen
from distort.streaks import SHEETS, rain_layers, rain_sheet, split_by_width


def flat(level, height=8, width=8):
    return np.full((height, width, 3), round(255 * level), np.uint8)


def columns_at(*depths, width=40, height=40):
    return np.tile(np.repeat(np.float32(depths), width), (height, 1))


def omega(x):
    return 1 / (1 + np.exp(15 * (x - 0.5)))


@pytest.mark.parametrize(
    ("z", "x", "weight", "zone", "rain_layers_seen"),
    [
        (1, 0, 0.9994, 0, 1),
        (2.5, 0.2, 0.9890, 1, 2),
        (3, 0.3333, 0.9241, 1, 2),
        (4, 0.5, 0.5, 2, 2),
        (6, 0.6667, 0.0759, 3, 2),
        (20, 0.9, 0.0025, 3, 3),
    ],
)
def test_zones_by_depth(z, x, weight, zone, rain_layers_seen):
    assert (max(0, 1 - 2 / z), omega(x)) == pytest.approx((x, weight), abs=1e-4)
    depth = np.float32([[z]])
    assert zones(depth, 2).item() == zone
    # Rain uses the zones of the authors' code.
    veil = np.zeros((1, 1), np.uint8)
    fill_veil(veil, np.ones((3, 1, 1), np.uint8), 0, depth, 2, 1)
    assert veil.item() == rain_layers_seen


def test_zones_change_at_the_papers_thresholds():
    assert [omega(1 - 1 / start) for start in ZONE_STARTS[1:]] == pytest.approx([0.8176, 0.1824], abs=1e-4)


@pytest.mark.parametrize(("severity", "factor"), [(None, 1), (1, 0.5), (2, 0.75), (3, 1), (4, 1.5), (5, 2)])
def test_local_defocus_of_planes(texture, block, severity, factor):
    image = texture(40, 200)
    context = Context(columns_at(1, 2, 2.5, 4, 20), [block("cup", 40, 0, 40, 40)], diagonal=800)
    result, [record] = apply(image, "local_defocus", context, severity)
    assert record["sigmas"] == pytest.approx([0.8 * factor, 1.4 * factor, 2.48 * factor])
    assert np.array_equal(result[:, :80], image[:, :80])
    for left, sigma in zip((80, 120, 160), record["sigmas"], strict=True):
        exact = ndimage.gaussian_filter(image / 1, sigma, mode="nearest", axes=(0, 1))
        assert np.abs(result - exact)[:, left : left + 40].mean() < 0.8


def test_the_focused_object_is_sharp_all_over_and_empty_zones_add_nothing(texture, block):
    image = texture(40, 160)
    context = Context(columns_at(2, 2, 3, np.inf), [block("cup", 0, 0, 120, 40)], diagonal=800)
    result, [record] = apply(image, "local_defocus", context)
    assert record["sigmas"] == pytest.approx([0.5, 0.5, 1.7])
    assert np.array_equal(result[:, :120], image[:, :120])


def test_local_defocus_peaks_at_3_02(block):
    context = Context(columns_at(3, 4.9999, 7.4999, np.inf), [block("cup", 0, 0, 40, 40)], diagonal=800)
    assert apply(flat(0, 40, 160), "local_defocus", context)[1][0]["sigmas"][2] == pytest.approx(
        3.02, abs=1e-3
    )


def test_rain_layers_screen_in_turn():
    veil = np.zeros((1, 3), np.uint8)
    layers = np.repeat(255 * np.float32([0.1, 0.05, 0.02]), 3).reshape(3, 1, 3).round().astype(np.uint8)
    fill_veil(veil, layers, 0, np.float32([[1, 2, 9]]), 1, 2)
    assert screen(flat(0.5, 1, 3), veil)[0, :, 0] / 255 == pytest.approx([0.6, 0.64, 0.6544], abs=1.5 / 255)


@pytest.mark.parametrize("shift", [0, 0.9])
def test_rain_follows_its_formula_with_streaks_clipped(scene, shift):
    image, context = scene
    result, [record] = apply(image, "rain", context, 5, seed=1, shift=shift)
    layers = rain_layers(record["direction"], record["sheet"], 480)
    layers = np.roll(layers, -int(shift * layers.shape[2]), axis=2)[:, :120, :160] / 255
    expected = image / 255
    for layer, start in zip(layers, (0, 1.223 * 1.5, 5.482 * 1.5), strict=True):
        streaks = np.minimum(5.5 * layer, 1) * (context.depth >= start)
        expected = 1 - (1 - expected) * (1 - streaks[..., None])
    assert np.abs(result - 255 * expected).max() <= 2.5


@pytest.mark.parametrize("sheet", range(SHEETS))
@pytest.mark.parametrize(
    ("vertical", "levels", "coverage", "shares", "streaks", "top_to_bottom"),
    [
        (False, (0.011, 0.027, 0.13), (0.077, 0.027), (0.51, 0.29, 0.20), 1700, 1),
        (True, (0.024, 0.038, 0.19), (0.13, 0.046), (0.79, 0.14, 0.07), 1000, 4.5),
    ],
)
def test_rain_sheets_measure_as_the_photographs(
    sheet, vertical, levels, coverage, shares, streaks, top_to_bottom
):
    drawn = rain_sheet(vertical, sheet)
    mask = drawn / np.float32(255)
    assert (mask.mean(), mask.std(), np.percentile(mask[::3], 99)) == pytest.approx(levels, rel=0.15)
    assert ((mask > 0.05).mean(), (mask > 0.1).mean()) == pytest.approx(coverage, rel=0.2)
    assert split_by_width(drawn).sum((1, 2)) / drawn.sum() == pytest.approx(shares, abs=0.04)
    areas = cv2.connectedComponentsWithStats(np.uint8(mask > 0.05))[2][1:, cv2.CC_STAT_AREA]
    assert (areas >= 20).sum() == pytest.approx(streaks, rel=0.15)
    assert mask[:360].mean() / mask[720:].mean() == pytest.approx(top_to_bottom, rel=0.2)


@pytest.mark.parametrize(("direction", "angle"), [("left", 54), ("down", 90), ("right", 126)])
def test_rain_falls_at_its_angle(direction, angle):
    down, right = np.gradient(ndimage.gaussian_filter(rain_layers(direction, 0, 540).sum(0) / 1, 1.5))
    across = np.degrees(np.arctan2(-2 * (right * down).sum(), (right**2 - down**2).sum())) / 2
    assert across + 90 == pytest.approx(angle, abs=3)


@pytest.mark.parametrize(("depth", "metric", "reference"), [(5, True, 10), (2, False, 1)])
def test_fog_formula(depth, metric, reference):
    context = Context(np.full((8, 8), depth, np.float32), metric=metric)
    result = veiled(flat(0.2), context, np.full((2, 2), 0.95 * 0.7, np.float32), reference)
    assert result / 255 == pytest.approx(0.466, abs=0.5 / 255)


def test_sky_does_not_flatten_the_range_of_fog():
    context = Context(columns_at(5, 10, np.inf))
    result, [record] = apply(flat(0, 40, 120), "fog", context, 5, seed=0)
    assert record["reference_depth"] == 10
    share = result[..., 0] / 255 / (0.95 * cv2.resize(fog_mask(record["seed"], 40, 120, True), (120, 40)))
    assert share == pytest.approx(columns_at(0.5, 1, 1), abs=0.01)


def test_inverse_depth_gives_the_authors_fog():
    context = Context(from_inverse(columns_at(200, 50, 0)), metric=False)
    result, [record] = apply(flat(0, 40, 120), "fog", context, 1, seed=0)
    share = result[..., 0] / 255 / (0.65 * cv2.resize(fog_mask(record["seed"], 40, 120, False), (120, 40)))
    assert share == pytest.approx(columns_at(0, 0.75, 1), abs=0.01)


def correlation_length(mask):
    centred, width = mask - mask.mean(), mask.shape[1]
    by_lag = np.array([(centred[:, : width - lag] * centred[:, lag:]).sum() for lag in range(width)])
    return np.argmax(by_lag < by_lag[0] / np.e) / width


@pytest.mark.parametrize(
    ("dense", "mean", "deviation", "extremes", "lengths"),
    [(False, 0.63, 0.064, (0.51, 0.82), (0.23, 0.37)), (True, 0.71, 0.10, (0.5, 0.95), (0.24, 0.30))],
)
def test_fog_masks_measure_as_the_photographs(dense, mean, deviation, extremes, lengths):
    masks = np.array([fog_mask(seed, 720, 1280, dense) for seed in range(40)])
    assert (masks.mean(), masks.std()) == pytest.approx((mean, deviation), rel=0.01)
    assert np.percentile(masks, [1, 99]) == pytest.approx(extremes, abs=0.06)
    found = np.mean([(correlation_length(mask), correlation_length(mask.T)) for mask in masks], 0)
    assert found == pytest.approx(lengths, rel=0.2)


def test_backlight_maps_three_intervals_inside_masks_only(block):
    image = np.uint8(np.rint(255 * np.tile(np.float32([0.2, 0.55, 0.9])[:, None], (2, 1, 3))))
    result, _ = apply(image, "backlight", Context(objects=[block("cup", 0, 0, 3, 1)]), low=0.3, high=0.8)
    assert result[0, :, 1] / 255 == pytest.approx([0, 0.5, 1], abs=1 / 255)
    assert np.array_equal(result[1], image[1])


def test_backlight_keeps_hue_and_prefers_darkening_pairs(block):
    image, context = np.full((4, 4, 3), (200, 100, 50), np.uint8), Context(objects=[block("cup", 0, 0, 4, 4)])
    for seed in range(20):
        result, [record] = apply(image, "backlight", context, seed=seed)
        luma = 0.299 * 200 + 0.587 * 100 + 0.114 * 50
        gain = (luma - 255 * record["low"]) / (record["high"] - record["low"]) / luma
        assert record["high"] >= 0.9
        assert result[0, 0] == pytest.approx(image[0, 0] * gain, abs=2)


@pytest.mark.parametrize(
    ("light", "rim", "shade"), [((0.8, 0, 0.6), (4, 8), (4, 0)), ((0, -0.8, 0.6), (0, 4), (8, 4))]
)
def test_backlight_leaves_a_rim_towards_the_light(block, light, rim, shade):
    context = Context(objects=[block("cup", 0, 0, 9, 9)], light=light)
    result, _ = apply(flat(0.4, 9, 9), "backlight", context, low=0.4, high=0.9)
    assert (result[rim][0], result[shade][0]) == pytest.approx((0.8 * 102, 0), abs=1)


@pytest.mark.parametrize(("light", "backlit"), [((0, 0, 1), True), ((0, 0, -1), False), (None, True)])
def test_no_backlight_with_the_light_behind_the_camera(block, light, backlit):
    config = DistortConfig(clean_share=0, paper_ratios=False, ratios={"backlight": 1})
    _, [record] = degrade(flat(0.5), Context(objects=[block("cup", 0, 0, 4, 4)], light=light), config, 0)
    assert (record["name"] == "backlight") == backlit
