"""Results in a tantivy index. It holds nothing that the facts do not, so it can always be made again."""

import json
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tantivy
from tantivy import Occur

from cutline_common.errors import StoreError
from cutline_common.index import store
from cutline_common.index.store import (
    Answer,
    Best,
    Clauses,
    Count,
    Document,
    Pattern,
    Phrase,
    Query,
    Range,
    Term,
    Top,
)

_QUIET_SECONDS = 10
_UNREADABLE = re.compile("IncompatibleIndex|Data corrupted")
_STRETCH = 100
"""tantivy multiplies a score by log2(2 + field), so the field holds the inverse of that, kept above zero."""
_K1_PLUS_1 = 2.2
"""A constant factor of its BM25, which Lucene's leaves out."""


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in store.TEXT_FIELDS:
        option = "position" if name == "exact" else "freq"
        builder.add_text_field(name, tokenizer_name="whitespace", index_option=option)
    for name in store.TERM_FIELDS + store.FACET_FIELDS:
        builder.add_text_field(
            name, fast=name in store.FACET_FIELDS, tokenizer_name="raw", index_option="basic"
        )
    for name in store.FLAG_FIELDS:
        builder.add_boolean_field(name, indexed=True)
    for name in store.NUMBER_FIELDS:
        builder.add_float_field(name, fast=True)
    builder.add_text_field("record", stored=True, tokenizer_name="nothing", index_option="basic")
    return builder.build()


class TantivyEngine:
    batch = 1500
    edition = "tantivy"
    """`on_new` sees to a new folder, since a reader may make one too."""

    def __init__(self, folder: Path, writable: bool, on_new: Callable[[], None]) -> None:
        self._folder = folder
        self._meta = folder / "meta.json"
        self._schema = _schema()
        self._writable = writable
        self._loaded: tuple[tuple[int, int], tantivy.Searcher] | None = None
        self._on_new = on_new

    def prepare(self) -> None:
        """Not done on opening: tantivy starts a thread, and a runner that has opened the index then forks."""
        if self._writable and not self._is_usable():
            with self._explained(), self.turn():
                if not self._is_usable():
                    self._on_new()
                    shutil.rmtree(self._folder, ignore_errors=True)
                    self._folder.mkdir()
                    tantivy.Index(self._schema, str(self._folder))

    def _is_usable(self) -> bool:
        """Not if it is missing, or if this release of tantivy finds it damaged or of another format."""
        if not self._meta.exists():
            return False
        try:
            self._searcher()
        except StoreError as error:
            if not _UNREADABLE.search(str(error.__cause__)):
                raise
            return False
        return True

    def close(self) -> None:
        self._loaded = None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """tantivy reports every failure as a ValueError."""
        try:
            yield
        except (ValueError, OSError) as error:
            cause = str(error).splitlines()[0]
            raise StoreError(f"cannot use {self._folder} (deleted, it is rebuilt): {cause}") from error

    def _load(self) -> tantivy.Searcher:
        if self._writable:
            return tantivy.Index.open(str(self._folder)).searcher()
        # Even a reader makes a lock file, so it opens the files through links in a folder of its own.
        with tempfile.TemporaryDirectory() as links:
            for file in self._folder.glob("[!.]*"):
                Path(links, file.name).symlink_to(file)
            return tantivy.Index.open(links).searcher()

    def _searcher(self) -> tantivy.Searcher:
        with self._explained():
            status = self._meta.stat()
            stamp = (status.st_ino, status.st_mtime_ns)
            loaded = self._loaded
            if loaded is None or loaded[0] != stamp:
                loaded = self._loaded = (stamp, self._load())
        return loaded[1]

    @contextmanager
    def turn(self) -> Iterator[int]:
        """The lock dies with its process, so no turn can outlast it, and all may have one number."""
        from filelock import FileLock

        if not self._writable:
            raise StoreError(f"the index at {self._folder.parent} is read-only")
        with FileLock(self._folder.with_name("lock")):
            yield 0

    def is_abandoned(self, marks: Iterator[object]) -> bool:
        """A running writer commits every few seconds, or holds the lock."""
        if not (self._writable and any(marks)):
            return False
        if self._searcher().num_docs and time.time() - self._meta.stat().st_mtime < _QUIET_SECONDS:
            return False
        from filelock import FileLock, Timeout

        try:
            with FileLock(self._folder.with_name("lock"), blocking=False):
                return True
        except Timeout:
            return False

    def apply(self, changes: Iterable[tuple[str, Document | None]], turn: int) -> None:
        with self._explained():
            index = tantivy.Index.open(str(self._folder))
            nothing = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(
                tantivy.Filter.remove_long(1)
            )
            index.register_tokenizer("nothing", nothing.build())
            writer = index.writer(24_000_000, 1)
            try:
                for id, document in changes:
                    writer.delete_documents_by_term("id", id)
                    if document:
                        writer.add_json(
                            json.dumps(document | {"weight": 2 ** (_STRETCH * document["weight"]) - 2})
                        )
                writer.commit()
            finally:
                writer.wait_merging_threads()
        self._loaded = None

    def answer(self, *questions: Top | Count) -> list[Answer]:
        searcher = self._searcher()
        return [self._top(searcher, q) if isinstance(q, Top) else self._count(searcher, q) for q in questions]

    def _top(self, searcher: tantivy.Searcher, top: Top) -> Answer:
        scored = top.order == "score"
        by: dict[str, Any] = {"weight_by_field": "weight"} if scored else {"order_by_field": top.order}
        found: Any = searcher.search(self._compile(top.query), top.limit, scored, offset=top.offset, **by)
        scale = _STRETCH * _K1_PLUS_1 if scored else 1
        hits = [(value / scale, searcher.doc(address)["record"][0]) for value, address in found.hits]
        return Answer(found.count or 0, hits)

    def _count(self, searcher: tantivy.Searcher, count: Count) -> Answer:
        """Every document has one `traits`, so where that is counted a second pass is needless."""
        compiled = self._compile(count.query)
        asked = {name: {"terms": {"field": name, "size": size}} for name, size in count.facets.items()}
        answers = searcher.aggregate(compiled, asked) if asked else {}
        counts = {name: {b["key"]: b["doc_count"] for b in answers[name]["buckets"]} for name in asked}
        if traits := answers.get("traits"):
            return Answer(sum(counts["traits"].values()) + traits["sum_other_doc_count"], (), counts)
        found: Any = searcher.search(compiled, 1, order_by_field="weight")
        return Answer(found.count, (), counts)

    def frequencies(self, terms: Collection[str], fields: Collection[str]) -> dict[tuple[str, str], int]:
        count = self._searcher().doc_freq
        return {(field, term): n for field in fields for term in terms if (n := count(field, term))}

    def _compile(self, query: Query) -> tantivy.Query:
        make = tantivy.Query
        match query:
            case Term(field, value, boost):
                return make.boost_query(make.term_query(self._schema, field, value, "freq"), boost)
            case Pattern(field, regex, score):
                # The factor that is taken off every BM25 score is taken off this one too.
                return make.const_score_query(
                    make.regex_query(self._schema, field, regex), score * _K1_PLUS_1
                )
            case Phrase(words):
                return make.phrase_query(self._schema, "exact", list(words))
            case Range(field, low, high):
                low, high = (None if end is None else float(end) for end in (low, high))
                return make.range_query(self._schema, field, tantivy.FieldType.Float, low, high)
            case Best(terms, share):
                options = [self._compile(term) for term in terms]
                return make.disjunction_max_query(options, share) if options else make.empty_query()
            case Clauses(every, some, bonus, within, without):
                must = [self._compile(part) for part in every]
                must += [make.const_score_query(self._compile(part), 0) for part in within]
                if some:
                    must.append(make.boolean_query([(Occur.Should, self._compile(part)) for part in some]))
                clauses = [(Occur.Must, part) for part in must or [make.all_query()]]
                clauses += [(Occur.Should, self._compile(part)) for part in bonus]
                clauses += [(Occur.MustNot, self._compile(part)) for part in without]
                return make.boolean_query(clauses)
