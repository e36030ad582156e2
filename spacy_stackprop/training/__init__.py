"""Training runs, distillation and packaging."""
