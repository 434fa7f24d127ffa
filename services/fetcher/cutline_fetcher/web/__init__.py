"""Pages and images from http(s) hosts."""
