# Expo Markers, figure 5: AP by mixture, with one kind of picture fixed in number while the other grows.
# Its text gives no numbers, so these are the sizes of figure 4.
# Give `data`, `real`, `val` and `tests` with --set, or in a file that starts with `preset: mixtures`.
train: paper
repeats: 5
variants:
  4096 synthetic:
    set: {max_synthetic: 4096}
    grid: {max_real: [32, 64, 128, 512, 750]}
  750 real:
    set: {max_real: 750}
    grid: {max_synthetic: [32, 64, 128, 256, 512, 1024, 2048, 4096]}
