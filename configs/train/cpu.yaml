# A small Mask R-CNN that learns fast on a CPU.
minutes: 30                      # the schedule is fitted to this; set `steps` instead for a repeatable run
batch: 8                         # shared out among up to this many processes
crop: 320                        # side of each training example, in pixels
object_size: 80                  # pictures are resized until a typical object's box has this side
coarse_share: 0.6                # of the run, at first, sees smaller and cheaper examples
optimiser: muon
learning_rate: 0.002
backbone_learning_rate: 0.0005
real_share: 0.25                 # of the examples, when there is --real data

network:
  backbone: convnext_atto.d2_in1k  # any timm CNN

augment:
  scale: [0.75, 1.35]
  rotation: 20                   # degrees either way
  mirror: false                  # wrong for printed or handed objects
  photometric: 1                 # exposure, tone, focus and noise; 0 turns them off
  per_target: 1                  # each synthetic target's saturation, brightness and markings
  surroundings: 0.5              # the chance that what lies about them is recoloured, and littered
  layering: 0.6                  # the chance that more objects are pasted in

distort:                         # applied afresh to every crop; `false` for none
  clean_share: 0.7
  severity: [1, 3]
