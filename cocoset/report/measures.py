"""The measures that are plotted. Each key is a column of one of a dataset's tables."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Measure:
    key: str
    section: Literal["objects", "position", "looks"]
    title: str
    meaning: str
    unit: str = ""
    axis: Literal["linear", "percent", "log", "whole"] = "linear"
    """`percent` always runs from 0 to 100, and the others fit the values."""


MEASURES = (
    Measure("count", "objects", "Objects per image", "Of all classes", axis="whole"),
    Measure("size", "objects", "Object size", "The box's side over the picture's, as squares", "%", "log"),
    Measure("shape", "objects", "Box shape", "Width over height", axis="log"),
    Measure("visible", "objects", "Visibility", "The share of the object that shows", "%", "percent"),
    Measure("across", "position", "Position across", "The box's centre, from the left", "%", "percent"),
    Measure("down", "position", "Position down", "The box's centre, from the top", "%", "percent"),
    Measure("brightness", "looks", "Brightness", "Mean luma", "%", "percent"),
    Measure("contrast", "looks", "Contrast", "Standard deviation of luma", "%"),
    Measure("saturation", "looks", "Saturation", "Mean, as in HSV", "%", "percent"),
    Measure("warmth", "looks", "Warmth", "Mean red less mean blue", "%"),
    Measure("sharpness", "looks", "Sharpness", "Deviation of the Laplacian, in grey levels"),
    Measure("noise", "looks", "Noise", "Deviation of the finest grain, in grey levels"),
    Measure("object_brightness", "looks", "Object brightness", "Mean luma in the mask", "%", "percent"),
    Measure("object_saturation", "looks", "Object saturation", "Mean in the mask", "%", "percent"),
)
