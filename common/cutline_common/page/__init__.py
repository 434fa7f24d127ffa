"""Reading a page: its text, its tree, its links, and every picture with its versions."""

from cutline_common.page.document import Page, read_page
from cutline_common.page.image import PageImage, Version
from cutline_common.page.markup import Element, decode_html

__all__ = ["Element", "Page", "PageImage", "Version", "decode_html", "read_page"]
