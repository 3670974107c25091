# Objects stand or lie on a table among clutter, seen from above.
images: 2000
size: 640x480
placement: resting
occlusion: [0.2, 0.9]          # drawn per image: the chance that a tall object is put before a target

targets:
  count: [6, 16]
  upright: 0.5                 # the others lie as they would after a toss

distractors:
  count: [12, 90]              # as many of those drawn as fit into the view
  size: [0.5, 1.8]             # longest side, over a typical target's
  hard_negatives: 0.15         # the share that mimic a target

camera:
  fov: [40, 70]                # degrees across the picture's longer side
  apparent_size: [0.11, 0.33]  # a target's longest side over the picture's; this sets the distance
  elevation: [20, 85]          # degrees above the table
  roll: [-25, 25]

lighting:
  indoor_share: 0.7
