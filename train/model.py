"""Mask R-CNN, assembled from detectron2's parts at a size that a CPU can train."""

from contextlib import AbstractContextManager
from typing import Any

import torch
from detectron2.layers import ShapeSpec
from detectron2.modeling import GeneralizedRCNN
from detectron2.modeling.anchor_generator import DefaultAnchorGenerator
from detectron2.modeling.box_regression import Box2BoxTransform
from detectron2.modeling.matcher import Matcher
from detectron2.modeling.proposal_generator import StandardRPNHead
from detectron2.modeling.roi_heads import FastRCNNConvFCHead, FastRCNNOutputLayers, MaskRCNNConvUpsampleHead

from cocoset.settings import Settings
from train.backbone import LEVELS, STRIDES, build_pyramid
from train.config import Network
from train.heads import Proposer, RegionHeads
from train.pooling import Pooler

_ASPECTS = [0.4, 1.0, 2.5]


class ModelSpec(Settings):
    """All that it takes to build a trained model again."""

    network: Network
    classes: list[str]
    working_side: float
    """Pictures are resized until the square root of their area is this."""
    anchor_sizes: list[list[float]]
    """For each pyramid level."""


def build_model(spec: ModelSpec, pretrained: bool) -> GeneralizedRCNN:
    network, channels, classes = spec.network, spec.network.pyramid_channels, len(spec.classes)
    pyramid = build_pyramid(network.backbone, channels, pretrained)
    proposer = Proposer(
        in_features=LEVELS,
        head=StandardRPNHead(in_channels=channels, num_anchors=len(_ASPECTS) * len(spec.anchor_sizes[0])),
        anchor_generator=DefaultAnchorGenerator(
            sizes=spec.anchor_sizes, aspect_ratios=[_ASPECTS], strides=STRIDES
        ),
        anchor_matcher=Matcher([0.3, 0.6], [0, -1, 1], allow_low_quality_matches=True),
        box2box_transform=Box2BoxTransform(weights=(1, 1, 1, 1)),
        batch_size_per_image=256,
        positive_fraction=0.5,
        pre_nms_topk=(200, 600),
        post_nms_topk=(2 * network.regions, 200),
    )
    box_head = FastRCNNConvFCHead(
        ShapeSpec(channels=channels, height=7, width=7), conv_dims=[], fc_dims=[network.box_channels] * 2
    )
    # One box regressor and one mask for all classes learn from every example, which short runs need.
    heads = RegionHeads(
        num_classes=classes,
        batch_size_per_image=network.regions,
        positive_fraction=0.4,
        proposal_matcher=Matcher([0.5], [0, 1]),
        box_in_features=LEVELS,
        box_pooler=Pooler(7, 80),
        box_head=box_head,
        box_predictor=FastRCNNOutputLayers(
            box_head.output_shape,
            box2box_transform=Box2BoxTransform(weights=(10, 10, 5, 5)),
            num_classes=classes,
            cls_agnostic_bbox_reg=True,
            test_score_thresh=0.02,
        ),
        mask_regions=network.mask_regions,
        mask_in_features=LEVELS,
        mask_pooler=Pooler(14, 160),
        mask_head=MaskRCNNConvUpsampleHead(
            ShapeSpec(channels=channels, height=14, width=14), num_classes=1, conv_dims=[channels] * 3 + [32]
        ),
    )
    statistics = pyramid.bottom_up.body.pretrained_cfg
    model = GeneralizedRCNN(
        backbone=pyramid,
        proposal_generator=proposer,
        roi_heads=heads,
        pixel_mean=[255 * value for value in statistics["mean"]],
        pixel_std=[255 * value for value in statistics["std"]],
        input_format="RGB",
    )
    return model.to(_device(), memory_format=torch.channels_last)


def mixed_precision() -> AbstractContextManager[Any]:
    """bfloat16 where the processor has it. Emulated, it is slower than float32."""
    kind = _device()
    native = torch.cuda.is_bf16_supported(False) if kind == "cuda" else torch.cpu._is_avx512_bf16_supported()
    context: AbstractContextManager[Any] = torch.autocast(kind, torch.bfloat16, enabled=native)
    return context


def _device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"
