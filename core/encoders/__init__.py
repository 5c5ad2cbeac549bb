"""The pretrained transformers, behind a disk cache."""
