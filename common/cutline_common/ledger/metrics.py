"""Prometheus metrics. They are read from the ledger, so they cover all workers and outlive each."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from cutline_common.ledger.counters import named
from cutline_common.ledger.entries import ALL_JOBS, Ledger

COUNTERS = (
    # family in the ledger, metric, labels, scale, help
    ("handled", "cutline_handled", ["stage"], 1, "Pages and sources that a stage has finished."),
    ("microseconds", "cutline_work_seconds", ["stage"], 1e-6, "Time from claim to result."),
    ("skipped", "cutline_skipped", ["stage", "what", "reason"], 1, "Items left out."),
    ("retried", "cutline_retried", ["stage", "reason"], 1, "Tries that ended in an error."),
    ("failed", "cutline_failed", ["stage", "what", "reason"], 1, "Items set aside after three tries."),
)


class LedgerCollector(Collector):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def collect(self) -> Iterator[Metric]:
        depth = GaugeMetricFamily("cutline_queue_depth", "Work open at a stage.", labels=["stage"])
        for stage, n in self._ledger.depths().items():
            depth.add_metric([stage], n)
        yield depth
        counts = self._ledger.counts(ALL_JOBS)
        for family, name, labels, scale, text in COUNTERS:
            metric = CounterMetricFamily(name, text, labels=labels)
            for values, n in named(counts, family):
                metric.add_metric(values, n * scale)
            yield metric


def registry_of(ledger: Ledger) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(LedgerCollector(ledger))
    return registry
