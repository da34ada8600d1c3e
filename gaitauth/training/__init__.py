"""Training: the corpus, augmentation, losses, the loop, checkpoints and calibration."""
