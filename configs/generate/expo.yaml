# Objects float at any attitude before an HDRI or a pattern. With no `models`, the targets are four markers.
images: 5000
size: 1024x1024
placement: floating
occlusion: [0.1, 0.7]          # drawn per image: how far the distractors crowd in front of the targets

targets:
  count: [8, 19]

distractors:
  count: [60, 100]
  size: [0.4, 1.5]             # longest side, over a typical target's
  hard_negatives: 0.15         # the share that mimic a target

camera:
  fov: [40, 70]                # degrees across the picture's longer side
  apparent_size: [0.1, 0.8]    # a target's longest side over the picture's; this sets the distances
  elevation: [-30, 30]         # degrees above the horizon
  roll: [-15, 15]

render:
  samples: 5                   # small, thin objects are mostly outline, which takes more
