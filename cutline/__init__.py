"""Find the photographs on web pages and the text that describes each one."""
