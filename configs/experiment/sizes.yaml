# Expo Markers, figure 4: AP by the number of training pictures.
# Give `data`, `real`, `val` and `tests` with --set, or in a file that starts with `preset: sizes`.
train: paper
repeats: 5
variants:
  synthetic:
    real: []
    grid: {max_synthetic: [32, 64, 128, 256, 512, 1024, 2048, 4096]}
  real:
    data: []
    grid: {max_real: [32, 64, 128, 512, 750]}
