"""Small archives, written byte by byte so that each can have its own defect."""

import gzip
import hashlib
import zipfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count

from cutline_common.blobs import Blobs
from cutline_common.messages import Job, Task
from cutline_fetcher.archives import Archives
from cutline_fetcher.tasks import chore
from tests.support.notes import claims, finish, start_job

SITE = "http://museum.test/"
DAY = "2020-06-01T12:00:00Z"
_numbers = count()


def record(kind, url, block, date=DAY, **fields):
    fields = {"Record_ID": f"<urn:test:{next(_numbers)}>", "Date": date, "Target_URI": url} | fields
    lines = [f"WARC-{name.replace('_', '-')}: {value}" for name, value in fields.items() if name != "mime"]
    lines += [f"Content-Type: {fields.get('mime', 'application/http')}", f"Content-Length: {len(block)}"]
    return "\r\n".join(["WARC/1.1", f"WARC-Type: {kind}", *lines, "", ""]).encode() + block + b"\r\n\r\n"


def reply(body, mime, *headers, status="200 OK"):
    lines = [f"HTTP/1.1 {status}", *([f"Content-Type: {mime}"] if mime else []), *headers, "", ""]
    return "\r\n".join(lines).encode("latin-1") + body


def digest_of(body):
    return "sha1:" + hashlib.sha1(body).hexdigest()


def response(name, body, mime, *headers, status="200 OK", **fields):
    url = name if "://" in name else SITE + name
    block = reply(body, mime, *headers, status=status)
    return record("response", url, block, **{"Payload_Digest": digest_of(body)} | fields)


def html(*sources, head=""):
    figures = "".join(
        f'<figure><img src="{src}"><figcaption>A view of {src}</figcaption></figure>' for src in sources
    )
    return f'<!doctype html><meta charset="utf-8">{head}<title>Views</title>{figures}'.encode()


def page(name, *sources, **fields):
    return response(name, html(*sources), "text/html", **fields)


def image(name, body, *headers, **fields):
    return response(name, body, "image/jpeg", *headers, **fields)


def redirect(name, location, **fields):
    return response(name, b"", None, f"Location: {location}", status="302 Found", **fields)


def arc(url, block, mime, date="20010203040506", extra=""):
    return f"{url} 192.0.2.1 {date} {mime} {extra}{len(block)}\n".encode() + block + b"\n"


def packed(records):
    return b"".join(gzip.compress(one, mtime=0) for one in records)


def wacz(path, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as package:
        package.writestr("datapackage.json", "{}")
        for name, data in members.items():
            package.writestr(f"archive/{name}", data)
    return path


def write(folder, form, records, stem="crawl"):
    """The same records in each of `FORMS`."""
    if form.startswith("wacz"):
        method = zipfile.ZIP_DEFLATED if form == "wacz-deflated" else zipfile.ZIP_STORED
        return wacz(folder / f"{stem}.wacz", {"data.warc.gz": packed(records)}, method)
    plain = b"".join(records)
    path = folder / (f"{stem}.warc" if form == "plain" else f"{stem}.warc.gz")
    path.write_bytes({"plain": plain, "members": packed(records), "whole": gzip.compress(plain)}[form])
    return path


FORMS = ["plain", "members", "whole", "wacz", "wacz-deflated"]


@dataclass
class Read:
    blobs: Blobs
    pages: list = field(default_factory=list)
    drops: list = field(default_factory=list)
    kinds: Counter = field(default_factory=Counter)

    @property
    def names(self):
        return [page.url.removeprefix(SITE) for page in self.pages]

    @property
    def images(self):
        return [image for page in self.pages for image in page.images]

    @property
    def bodies(self):
        return [image.sha256 and self.blobs.get("incoming", image.sha256) for image in self.images]

    @property
    def reasons(self):
        return [(drop.what, drop.reason) for drop in self.drops]


def read(folder, *paths, times=1, index=None, blobs=None, **options):
    """Run a job's archive tasks over a real ledger, each of them `times` times."""
    job = Job(sources=tuple(map(str, paths)), **options)
    ledger, job = start_job(folder / "work", job, [chore("archive", path, path) for path in job.sources])
    result = Read(blobs or Blobs(folder / "work"))
    archives = Archives(job, ledger.notes(job.id), result.blobs, index)
    with closing(ledger):
        for claim in claims(ledger):
            task = Task.model_validate_json(claim.message)
            for _ in range(times):
                fetched = archives.run(task)
            result.kinds[task.kind] += 1
            result.pages += filter(None, [fetched.page])
            result.drops += fetched.drops
            finish(ledger, claim, fetched)
    return result
