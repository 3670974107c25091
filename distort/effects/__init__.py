"""One module per distortion, each with a sampler, a pure function and the `EFFECT` that pairs them."""
