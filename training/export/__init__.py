"""Write a network as ONNX and TorchScript graphs."""
