"""From a page's tree to the passages of text that stand near each picture."""
