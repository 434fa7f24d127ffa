"""Pages and images from files and folders."""
