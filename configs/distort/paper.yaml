# CD-COCO as published: every image is distorted.
preset: default
clean_share: 0
