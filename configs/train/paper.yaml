# The recipe of the Expo Markers paper: detectron2's ResNet-101-FPN, from its COCO weights. It needs a GPU.
steps: 40000
batch: 4
optimiser: sgd
learning_rate: 0.003
backbone_learning_rate: 0.003
weight_decay: 0.0001
warm_up: 0.025                   # shares of the run: 1,000 steps
drops: [0.75, 0.925]             # to a tenth at steps 30,000 and 37,000
validate_every: 500              # steps; the weights with the best box AP on --val are kept
real_share: pooled               # every picture is equally likely

network:
  kind: zoo
  backbone: mask_rcnn_R_101_FPN_3x
  regions: 512

# detectron2's default augmentation: 640 to 800 pixels, and mirrored.
picture_size: 800
crop: 800
coarse_share: 0
softening: 0
augment: {scale: [0.8, 1], rotation: 0, mirror: true, photometric: 0, per_target: 0, surroundings: 0, layering: 0}
distort: false
