"""Turns pixels into a photograph score, a fingerprint and a thumbnail."""
