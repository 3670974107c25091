"""CD-COCO's rules for which objects move, how fast and which way."""
