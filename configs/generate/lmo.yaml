# For the Linemod-Occluded photos. It states only what their owner knows without labelling any.
preset: tabletop

targets:
  upright: 0.85

camera:
  focal_length: 572            # pixels
  distance: [0.7, 1.3]         # metres
