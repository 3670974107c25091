"""Pictures drawn in code: colours, noise, lettering, print and tiling patterns."""
