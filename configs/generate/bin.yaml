# Objects are poured into a bin by rigid-body physics, and seen from above.
images: 2000
size: 640x480
placement: dropped
occlusion: [0.2, 0.8]          # drawn per image: how many of the distractors land on top of the targets

targets:
  count: [8, 24]

distractors:
  count: [8, 24]
  size: [0.4, 1.2]             # longest side, over a typical target's
  hard_negatives: 0.15         # the share that mimic a target

camera:
  fov: [40, 60]                # degrees across the picture's longer side
  apparent_size: [0.18, 0.34]  # a target's longest side over the picture's; this sets the distance
  elevation: [60, 90]          # degrees above the bin's floor
  roll: [-20, 20]

lighting:
  indoor_share: 1
  exposure: [1.1, 2.0]         # the walls keep out much of the light
  sun_elevation: [50, 90]
