"""Turns the web, folders and archives into pages with their image bytes."""
