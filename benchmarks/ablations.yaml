# Each row costs one core about 18 minutes: half for rendering and half for training.
# `both` includes the `train` photos, so it says nothing of the rows that train on those.
data: tabletop
repeats: 1
set: {minutes: 9}
tests: {val: val, val distorted: val-distorted, both: both, both distorted: both-distorted}
variants:
  real only: {data: [], real: train, set: {minutes: 18}}
  synthetic only: {}
  another seed: {set: {seed: 1}}
  mixed: {real: train}
  half real: {real: train, set: {real_share: 0.5, fine_tune_share: 0.3}}
  no distortions: {set: {distort: false}}
  global distortions:
    set: {distort.ratios: {backlight: 0, local_motion: 0, local_defocus: 0, fog: 0, rain: 0}}
  floating: {data: floating}
  high quality: {data: high}
