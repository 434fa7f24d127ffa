"""Dashboards does not run in the tests, so its saved objects are checked against the real index."""

import json
from pathlib import Path

import httpx2 as httpx
import yaml

from tests.support.commands import cutline

ROOT = Path(__file__).parents[2]
OBJECTS = [json.loads(line) for line in (ROOT / "deploy/dashboards.ndjson").read_text().splitlines()]
BUCKETS = {"terms": {}, "histogram": {"interval": 0.05}, "date_histogram": {"calendar_interval": "year"}}


def attributes(kind):
    return [each["attributes"] for each in OBJECTS if each["type"] == kind]


def test_every_reference_is_in_the_file():
    known = {(each["type"], each["id"]) for each in OBJECTS}
    assert {(ref["type"], ref["id"]) for each in OBJECTS for ref in each["references"]} == known - {
        ("dashboard", "cutline")
    }
    panels = json.loads(attributes("dashboard")[0]["panelsJSON"])
    assert [panel["panelRefName"] for panel in panels] == [ref["name"] for ref in OBJECTS[-1]["references"]]
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
    assert compose["x-settings"]["CUTLINE_INDEX"].endswith("/" + attributes("index-pattern")[0]["title"])


def test_every_chart_and_column_has_data(opensearch_place):
    cutline(
        "index", ROOT / "examples/site", "--index", opensearch_place, "--base-url", "https://example.org/"
    )
    [pattern], [table] = attributes("index-pattern"), attributes("search")
    [index] = httpx.get(f"{opensearch_place}/_mapping").json().values()
    assert index["mappings"]["properties"][pattern["timeFieldName"]]["type"] == "date"

    charts = {}
    for chart in attributes("visualization"):
        bucket = json.loads(chart["visState"])["aggs"][1]
        charts[chart["title"]] = {
            bucket["type"]: {"field": bucket["params"]["field"]} | BUCKETS[bucket["type"]]
        }
    captioned = {"query": {"term": {"has_caption": True}}, "aggs": charts}
    reply = httpx.post(f"{opensearch_place}/_search", json=captioned).json()
    assert [title for title, chart in reply["aggregations"].items() if not chart["buckets"]] == []
    shown = {*table["columns"], *json.loads(pattern["fieldFormatMap"])}
    assert shown <= reply["hits"]["hits"][0]["_source"].keys()
