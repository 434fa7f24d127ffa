"""Turns a page into scored caption candidates."""
