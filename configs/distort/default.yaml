# CD-COCO's ten distortions at the paper's ratios, with some images left clean.
# A config of your own starts from this one, or from the one that its `preset` key names.

clean_share: 0.2
severity: null # 1 to 5, or a range such as [2, 4]; null draws from the paper's whole ranges

# Weights that replace the paper's percentages, as in {fog: 10, sensor_noise: 5}.
ratios: {}

# How local_motion treats your classes, as in {forklift: {superclass: vehicle, speed: [10, 30]}}.
classes: {}
default_class: { superclass: free } # always moves, along its long axis
