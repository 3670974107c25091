# Expo Markers, figure 3: synthetic against real against mixed.
# Give `data`, `real`, `val` and `tests` with --set, or in a file that starts with `preset: sources`.
train: paper
repeats: 5
variants:
  synthetic: {real: []}
  real: {data: []}
  mixed: {}
