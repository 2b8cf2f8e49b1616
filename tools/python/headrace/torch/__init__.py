"""PyTorch's DataLoader, with the work done by headrace. Importing this imports PyTorch."""

from headrace.torch._loader import DataLoader as DataLoader
