"""The two kinds of Mask R-CNN."""
