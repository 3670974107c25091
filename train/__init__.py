"""Mask R-CNN on detectron2: training, scoring and predicting. It runs in the training environment."""
