"""What a phone runs. Needs numpy and onnxruntime only."""
