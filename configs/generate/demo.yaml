# A small `expo` for ./run demo. The markers are nearer, so that they stay legible at this size.
preset: expo
images: 200
size: 384x384
val_share: 0.15

distractors:
  count: [20, 50]

camera:
  apparent_size: [0.2, 0.7]

render:
  samples: 4
