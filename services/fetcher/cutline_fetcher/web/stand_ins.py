"""Replies with status 200 that may not be the page: login forms, notices, redirects and checks for robots."""

import re
from functools import cached_property

from cutline_common.messages import FetchedPage, Task
from cutline_common.page.versions import is_image_file
from cutline_fetcher.context import Context
from cutline_fetcher.listed import without_listed
from cutline_fetcher.reading import Reading, read
from cutline_fetcher.tasks import Trail
from cutline_fetcher.web.wording import page_words, title_words

_LOGIN_ADDRESS = re.compile(
    r"(?<![a-z])((log|sign)[_-]?[io]n|o?auth(orize|enticate)?|sso|saml)(?![a-z])", re.IGNORECASE
)

_OUTAGE_NOTICE = re.compile(
    r"(under|for|scheduled|en)\s+maintenance|maintenance\s+mode|temporarily\s+(unavailable|down|offline)"
    r"|be\s+(right\s+)?back\s+(soon|shortly)|database\s+connection|wartungs(arbeiten|modus)"
    r"|en\s+mantenimiento|in\s+manutenzione|em\s+manutenção|in\s+onderhoud|メンテナンス中|维护中",
    re.IGNORECASE,
)


def is_login_address(url: str) -> bool:
    return bool(_LOGIN_ADDRESS.search(url)) and not is_image_file(url)


class Change:
    """A page beside its earlier self, both without the pictures that a sitemap adds."""

    def __init__(
        self, context: Context, task: Task, html: str, reading: Reading, earlier: FetchedPage | None
    ) -> None:
        self._context = context
        self._task = task
        self._html = html
        self._now = without_listed(task.url, html, reading)
        self._earlier = earlier
        self._known = {image.url for image in earlier.images} if earlier else set()

    def is_login_wall(self) -> bool:
        """A login form that a start page redirects to, or that has taken the place of a page's pictures."""
        now = self._now
        if self._earlier is None:
            trail = Trail.of(self._task)
            bare = now.asks_password or not now.pictures  # Single sign-on asks for the name first.
            return bare and trail.named and bool(trail.hops) and is_login_address(self._task.url)
        if not now.asks_password or sum(self._known.isdisjoint(one.urls) for one in now.pictures) > 1:
            return False
        return self._has_lost_pictures() and not self._before.asks_password  # Many sites have a box on each.

    def is_outage_notice(self) -> bool:
        """Many sites send their maintenance page with status 200, in place of a page and all its pictures."""
        pictures = self._now.pictures
        if (
            not self._known
            or len(pictures) > 1
            or any(self._known.intersection(one.urls) for one in pictures)
        ):
            return False
        if not _OUTAGE_NOTICE.search(self._html) or not self._html_before:
            return False
        return not _OUTAGE_NOTICE.search(self._html_before)

    def is_the_same_page(self) -> bool:
        """Then a notice may be about its picture alone, or may stand inside the site's template."""
        words = page_words(self._html_before)
        kept = words & page_words(self._html)
        return bool(self._now.title) and self._now.title == self._before.title and len(kept) * 2 > len(words)

    def new_refresh(self) -> str | None:
        """Where the page sends its visitors, if it has newly become a redirect."""
        now = self._now
        if now.refresh in (None, self._task.url) or now.pictures or now.opt_outs.reason:
            return None
        # On a page of text, a refresh is more often the end of an idle session.
        matters = self._known or Trail.of(self._task).named
        return now.refresh if matters and self._html_before and not self._before.refresh else None

    def is_bare(self) -> bool:
        """The index has pictures for it, but the server sent none."""
        return bool(self._known) and not self._now.pictures

    def is_blank(self) -> bool:
        """It has lost all its pictures, and its title too."""
        is_emptied = self.is_bare() and self._has_lost_pictures()
        return is_emptied and title_words(self._now.title) != title_words(self._before.title)

    def _has_lost_pictures(self) -> bool:
        lost = self._known.difference(*(picture.urls for picture in self._now.pictures))
        return bool(lost) and any(lost.intersection(picture.urls) for picture in self._before.pictures)

    @cached_property
    def _html_before(self) -> str:
        return self._context.html_of(self._earlier)

    @cached_property
    def _before(self) -> Reading:
        url = self._task.url
        return without_listed(url, self._html_before, read(self._html_before, url, follow=False))
