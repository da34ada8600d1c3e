"""Second step: a bundle's graph turns each window into an embedding."""
