"""Labels, worked out from a plan and its rendered frame."""
