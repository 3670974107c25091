# The effects that follow optics and the atmosphere, with camera shake and JPEG. They need metric depth.
preset: default
paper_ratios: false
ratios:
  lens_defocus: 25
  sensor_noise: 25
  motion_blur: 10
  compression: 10
  scattering_fog: 10
  smog: 10
  heat_shimmer: 10
