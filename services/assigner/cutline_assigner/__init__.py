"""Turns scored candidates into the final captions of a page."""
