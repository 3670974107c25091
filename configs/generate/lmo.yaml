# For the Linemod-Occluded photos. It states only what their owner knows without labelling any.
preset: tabletop
images: 820

targets:
  count: [6, 16]
  upright: 0.85

camera:
  focal_length: 572            # pixels
  distance: [0.7, 1.3]         # metres

render:
  samples: 2                   # for twice the pictures in the time
