"""A page in a file, with its images."""

from datetime import UTC, datetime
from functools import lru_cache

from cutline_common.errors import RefusedError
from cutline_common.messages import Drop, Fetched, FetchedImage, FetchedPage, Task
from cutline_common.page import decode_html
from cutline_fetcher.context import Context
from cutline_fetcher.documents import MAX_DOCUMENT_BYTES, MAX_IMAGE_BYTES, unpacked
from cutline_fetcher.local.site import NOT_FOUND, LocalSite
from cutline_fetcher.reading import Reading, Wanted, read
from cutline_fetcher.tasks import Trail, file_task, refusal, skipped

_REMEMBERED_IMAGES = 4096


class LocalPages:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.site = lru_cache(maxsize=256)(self._site)
        self._store_once = lru_cache(maxsize=_REMEMBERED_IMAGES)(self._store)

    def _site(self, source: str) -> LocalSite:
        job = self._context.job
        return LocalSite(source, job.base_url, alone=len(job.sources) == 1)

    def run(self, task: Task) -> Fetched:
        context, site, trail = self._context, self.site(task.source), Trail.of(task)
        if context.removed([task.url]):
            return Fetched(drops=(skipped(task.url, "removed"),))
        if not trail.named and not context.patterns.allows_page(task.url):
            return Fetched(drops=(skipped(task.url, "excluded"),))
        if not site.has_address(task.url) and site.is_present():  # An earlier run had another --base-url.
            return Fetched(gone=context.gone(task.url))
        try:
            data, modified = site.read(task.url, MAX_DOCUMENT_BYTES)
        except RefusedError as error:
            # A disk may also go away in the middle of a run.
            deleted = error.reason == NOT_FOUND and site.is_present()
            return Fetched(gone=context.gone(task.url) if deleted else (), drops=(refusal(task, error),))
        html = decode_html(unpacked(data))
        reading = read(html, task.url, follow=trail.follow and context.may_go_deeper(task.depth))
        tasks = self._onward(task, site, reading)
        # Opt-outs speak to indexers, not to a user who asks what is in a file of their own.
        if context.index is not None and (reason := reading.opt_outs.reason):
            return Fetched(tasks=tasks, gone=context.gone(task.url), drops=(skipped(task.url, reason),))
        pictures, drops = context.permitted([_placed(picture, site) for picture in reading.pictures])
        page = FetchedPage(
            url=task.url,
            base_url=task.url,
            html=context.blobs.put_html(task.url, html),
            captured_at=modified,
            read_at=datetime.now(UTC),
            source=task.source,
            depth=task.depth,
            no_ai=reading.opt_outs.no_ai,
            images=tuple(self._image(picture, site, drops) for picture in pictures),
        )
        return Fetched(page=page, tasks=tasks, drops=(*reading.furniture, *drops))

    def _onward(self, task: Task, site: LocalSite, reading: Reading) -> tuple[Task, ...]:
        return tuple(
            file_task(self._context.job, site.url_of(path), task.source, task.depth + 1, Trail(follow=True))
            for path in filter(None, map(site.page_at, reading.links))
        )

    def _image(self, picture: Wanted, site: LocalSite, drops: list[Drop]) -> FetchedImage:
        if not self._context.job.pixels:
            return picture.without_bytes()
        if picture.inline is not None:
            return self._context.inline(picture)
        failures = []
        for url in picture.versions:
            try:
                return FetchedImage(position=picture.position, url=url, sha256=self._store_once(site, url))
            except RefusedError as error:
                failures.append(error)
        drops.append(
            Drop(what="image", url=picture.urls[0], reason=failures[0].reason, detail=failures[0].detail)
        )
        return picture.without_bytes()

    def _store(self, site: LocalSite, url: str) -> str:
        return self._context.blobs.put_image(
            site.read(url, MAX_IMAGE_BYTES)[0], self._context.job.keep_originals
        )


def _placed(picture: Wanted, site: LocalSite) -> Wanted:
    urls, versions = tuple(map(site.true_url, picture.urls)), list(map(site.true_url, picture.versions))
    return Wanted(picture.position, urls, versions, picture.inline)
