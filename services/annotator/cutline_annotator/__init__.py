"""Gives keywords to pictures by multi-instance learning."""
