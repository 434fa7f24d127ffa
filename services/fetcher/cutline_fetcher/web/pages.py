"""A live page's task, from the request to the FetchedPage and the tasks that follow."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from cutline_common.errors import RefusedError, TransientError
from cutline_common.messages import Fetched, FetchedPage, Task
from cutline_common.urls import resolve
from cutline_fetcher import listed
from cutline_fetcher.context import Context
from cutline_fetcher.documents import ARCHIVE_NAME, may_be_page
from cutline_fetcher.reading import Reading
from cutline_fetcher.tasks import Trail, page_task, refusal, sitemap_task, skipped
from cutline_fetcher.web import branching, lockouts, traps
from cutline_fetcher.web.downloads import Downloads
from cutline_fetcher.web.guard import Access, Route, site_key
from cutline_fetcher.web.links import OFF_SITE, Links, ends_login, redirect_task
from cutline_fetcher.web.robots import FORBIDDEN
from cutline_fetcher.web.session import Permit, Session
from cutline_fetcher.web.stand_ins import Change
from cutline_fetcher.web.visits import Visit, Visits

NOT_A_PAGE = "not a page"
LOGIN = "asks for a login"
_TRIES = 3
_GONE = ("HTTP 404", "HTTP 410", FORBIDDEN)
_LOCKED = ("HTTP 401", "HTTP 403", "HTTP 451", LOGIN)
_ROUTINE = (FORBIDDEN, NOT_A_PAGE, OFF_SITE, traps.REPEATS, "excluded", "removed")


class WebPages:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._session = Session(context)
        self._visits = Visits(context, self._session)
        self._links = Links(context)
        self._downloads = Downloads(context, self._session)

    async def close(self) -> None:
        await self._session.close()

    async def run(self, task: Task) -> Fetched:
        trail = Trail.of(task)
        try:
            return await self._run(task, trail)
        except TransientError as error:
            self._note_unread(task, trail, error)
            # The ledger knows a source by its address, which a redirect has changed.
            renamed = trail.named and task.url != task.source
            if renamed and self._context.notes.increment(f"tries:{task.key}") >= _TRIES:
                return Fetched(drops=(refusal(task, error),))
            raise
        except RefusedError as error:
            self._note_unread(task, trail, error)
            return self._refused(task, error)

    def _note_unread(self, task: Task, trail: Trail, error: RefusedError) -> None:
        """A sitemap that is gone lists nothing, but one that fails may list anything. A source may be one."""
        if task.kind == "sitemap" and error.reason in _GONE:
            listed.note_read(self._context)
        elif task.kind == "sitemap" or trail.named:
            listed.note_failure(self._context, task.source)

    def _refused(self, task: Task, error: RefusedError, answer: str | None = None) -> Fetched:
        context, drop = self._context, refusal(task, error)
        if drop.what == "page" and error.reason in _ROUTINE:
            drop = skipped(task.url, error.reason, error.detail)
        if error.reason in _GONE:
            return Fetched(gone=context.gone(task.url), drops=(drop,))
        answer = answer or (error.reason if error.reason in _LOCKED else None)
        return Fetched(tasks=self._set_aside(task, answer), drops=(drop,))

    def _set_aside(self, task: Task, answer: str | None) -> tuple[Task, ...]:
        known = answer and self._context.earlier(task.url)
        return (lockouts.set_aside(self._context, task, answer),) if answer and known else ()

    async def _run(self, task: Task, trail: Trail) -> Fetched:
        context = self._context
        if lockouts.has_stayed(context, task):
            return Fetched()
        # Before the screen, so that a link that is refused there counts as a dead end.
        if trail.parent and (later := branching.put_off(context, task)):
            return Fetched(tasks=(later,))
        removed = self._screen(task, trail)
        permit = await self._session.permit(task.url, Access(trail.home, trail.inside))
        if not removed and (first := await self._sitemaps_first(task, trail, permit)):
            return Fetched(tasks=first)
        earlier = context.earlier(task.url)
        if task.kind == "sitemap":
            visit = await self._visits.request(permit, None, follow=False)
        else:
            visit = await self._visits.own(
                permit, earlier, trail.follow and context.may_go_deeper(task.depth)
            )
        visit.reply.check()
        if visit.reply.location:
            return self._redirected(task, permit.route, visit.reply.location)
        if visit.reading is None or task.kind == "sitemap":
            return await self._listing(task, trail, permit.route, visit)
        if removed:
            fetched = Fetched(drops=(skipped(task.url, "removed"),))
        else:
            fetched = await self._page(task, permit.route, visit, visit.reading, earlier)
        onward = await self._onward(task, trail, permit.route, visit.reading, visit.html, fetched.page)
        tasks, drops = (*fetched.tasks, *onward.tasks), (*fetched.drops, *onward.drops)
        return Fetched(page=fetched.page, tasks=tasks, gone=fetched.gone, drops=drops)

    def _screen(self, task: Task, trail: Trail) -> bool:
        """Raise for a page not to request. A start page that was removed is still read for its links."""
        context = self._context
        if task.kind == "sitemap":
            return False
        if trail.named and ARCHIVE_NAME.search(task.url):
            raise RefusedError("remote archive", "download it, and name the file")
        if not trail.named and not context.patterns.allows_page(task.url):
            raise RefusedError("excluded")
        if trail.parent:
            traps.admit(context, task.url, trail)
        removed = bool(context.removed([task.url]))
        if removed and not (trail.named and context.may_go_deeper(task.depth)):
            raise RefusedError("removed")
        return removed

    def _redirected(self, task: Task, route: Route, target: str) -> Fetched:
        try:
            onward = redirect_task(self._context, task, target, route.access.inside)
        except RefusedError as error:
            return self._refused(task, error, target if error.reason == OFF_SITE else None)
        return Fetched(tasks=(onward, *self._set_aside(task, target)))

    async def _listing(self, task: Task, trail: Trail, route: Route, visit: Visit) -> Fetched:
        from cutline_fetcher.listings import expand

        expected = trail.named or task.kind == "sitemap"
        if not (
            (expected and visit.kind == "text") or (visit.kind == "sitemap" and (expected or trail.listed))
        ):
            reason = "not a sitemap" if task.kind == "sitemap" else NOT_A_PAGE
            raise RefusedError(reason, visit.reply.content_type[:100])
        given = trail.named or trail.listed
        entries = Trail(
            listed=given,
            follow=not given or self._context.job.depth is not None,
            home=trail.home,
            inside=route.access.inside,
            nesting=trail.nesting + 1,
            site=trail.site,
        )
        return await asyncio.to_thread(expand, self._context, task, entries, visit.kind, visit.reply.body)

    async def _page(
        self, task: Task, route: Route, visit: Visit, reading: Reading, earlier: FetchedPage | None
    ) -> Fetched:
        context, url = self._context, task.url
        change = Change(context, task, visit.html, reading, earlier)
        if change.is_login_wall():
            raise RefusedError(LOGIN)
        if change.is_outage_notice():
            if not change.is_the_same_page():
                raise RefusedError("down for maintenance", "its pictures stay in the index")
            if not reading.opt_outs.reason:
                return self._undecided(task, reading, lockouts.set_aside(context, task, "notice"))
        if target := change.new_refresh():
            return Fetched(tasks=self._set_aside(task, target))
        if change.is_bare():
            lockouts.count_bare(context, task, reading.title)
        lockouts.count_open(context, task, reading.title, earlier)
        if reason := reading.opt_outs.reason:
            return Fetched(gone=context.gone(url), drops=(skipped(url, reason),))
        if change.is_blank():
            return self._undecided(task, reading, lockouts.set_blank_aside(context, task, reading.title))
        if original := await self._original(task, route, reading):
            drop = skipped(url, "duplicate", f"its canonical address is {original.url}")
            return Fetched(tasks=(original,), gone=context.gone(url), drops=(drop,))
        pictures, unwanted = context.permitted(reading.pictures)
        html = context.blobs.put_html(url, visit.html)
        images, failed = await self._downloads.images(pictures, route.access, earlier, html)
        page = FetchedPage(
            url=url,
            base_url=url,
            html=html,
            captured_at=datetime.now(UTC),
            source=task.source,
            depth=task.depth,
            validators=visit.reply.validators,
            no_ai=reading.opt_outs.no_ai,
            images=tuple(images),
        )
        return Fetched(page=page, drops=(*reading.furniture, *unwanted, *failed))

    def _undecided(self, task: Task, reading: Reading, settling: Task) -> Fetched:
        again = (lockouts.read_again(self._context, task),) if reading.pictures else ()
        return Fetched(tasks=(settling, *again))

    async def _original(self, task: Task, route: Route, reading: Reading) -> Task | None:
        """The task of the canonical page, if that really shows this page's pictures. Many do not."""
        url, context, trail = reading.canonical, self._context, Trail.of(task)
        if not url or url == task.url or not reading.pictures or site_key(url) != site_key(task.url):
            return None
        if url in trail.hops or not context.patterns.allows_page(url) or context.removed([url]):
            return None
        try:
            summary = await self._visits.peek(await self._session.permit(url, route.access))
        except RefusedError:
            return None
        return (
            page_task(context.job, url, task.source, task.depth, trail) if summary.covers(reading) else None
        )

    async def _onward(
        self, task: Task, trail: Trail, route: Route, reading: Reading, html: str, page: FetchedPage | None
    ) -> Fetched:
        context, tasks = self._context, []
        refresh = None if reading.pictures or reading.opt_outs.no_follow else reading.refresh
        if refresh and not ends_login(context.job, refresh):
            with suppress(RefusedError):  # Pages refresh to themselves, and the page itself was read.
                tasks.append(redirect_task(context, task, refresh, route.access.inside))
        if not trail.follow:
            return Fetched(tasks=tuple(tasks))
        images = page.images if page else ()
        linked = Trail(
            follow=True,
            home=trail.home,
            inside=route.access.inside,
            barren=traps.barren_run(context, task.url, trail, reading.title, images),
            parent=traps.shape_of(task.url),
        )
        sitemaps = await self._sitemaps(task, trail, route)
        drops = self._links.follow(task, reading, html, linked, least_phase=1 if sitemaps else 0)
        return Fetched(tasks=(*tasks, *sitemaps), drops=tuple(drops))

    async def _sitemaps_first(self, task: Task, trail: Trail, permit: Permit) -> tuple[Task, ...]:
        """Put a start page off until the sitemaps are read, since they may list pictures for it."""
        sitemaps = [] if task.phase else await self._sitemaps(task, trail, permit.route)
        if not sitemaps or not may_be_page(task.url):
            return ()
        saved = (await self._visits.peek(permit)).saved
        later = task.model_copy(update={"key": f"front:{task.url}", "phase": 1})
        return (*sitemaps, later) if saved and saved.html else ()

    async def _sitemaps(self, task: Task, trail: Trail, route: Route) -> list[Task]:
        """Those that robots.txt names, for the start page of a crawl with no `depth`."""
        if not trail.named or self._context.job.depth is not None:
            return []
        trail = Trail(inside=route.access.inside, site=site_key(task.url))
        urls = [resolve(task.url, each) for each in (await self._session.robots.rules(route)).sitemaps]
        if not urls:
            listed.note_read(self._context)
        return [sitemap_task(self._context.job, url, task.source, trail) for url in urls if url]
