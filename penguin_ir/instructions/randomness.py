"""The engines' random number generators."""
