"""A trained model as one file that runs without detectron2."""
