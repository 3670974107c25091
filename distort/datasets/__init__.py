"""The `distort` command's work: a COCO dataset in, a distorted one out."""
