# The same design as `cpu`, several times the size, in bfloat16 where the GPU has it.
preset: cpu
device: cuda                     # `auto` would let it crawl on a CPU
batch: 16                        # over all GPUs
crop: 448
object_size: 96
coarse_share: 0                  # small examples would leave a GPU idle
optimiser: muon
learning_rate: 0.001
backbone_learning_rate: 0.0001

network:
  backbone: convnext_tiny.in12k_ft_in1k
  freeze_costly_layers: false
  pyramid_channels: 192
  tower_layers: 2
  box_channels: 1024
  regions: 64
  mask_regions: 12
