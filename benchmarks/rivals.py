"""One job for one tool, in a process of its own. It runs in the tool's environment, so imports are local.

python rivals.py extract TOOL GOLD.jsonl     prints CPU milliseconds a page
python rivals.py img2dataset URLS OUT
python rivals.py scrapy SEEDS OUT
"""

import gzip
import io
import json
import logging
import sys
import time
from pathlib import Path


def with_cutline(html, url):
    import cutline

    return cutline.extract(html, url)


def with_trafilatura(html, url):
    import trafilatura

    return trafilatura.extract(html, url=url, include_images=True, output_format="xml")


def with_docling(html, url):
    from docling.backend.html_backend import HTMLDocumentBackend
    from docling.datamodel.base_models import InputFormat
    from docling.datamodel.document import InputDocument

    stream = io.BytesIO(html.encode())
    return InputDocument(stream, InputFormat.HTML, HTMLDocumentBackend, filename="a.html")._backend.convert()


def extract(tool, gold):
    """The better of two passes over the same decoded text, after one page to warm up."""
    logging.disable(logging.CRITICAL)
    read, folder = globals()[f"with_{tool}"], Path(gold).parent
    rows = [json.loads(line) for line in Path(gold).read_text().splitlines()]
    pages = [
        (gzip.decompress((folder / r["file"]).read_bytes()).decode(errors="replace"), r["url"]) for r in rows
    ]
    read(*pages[0])
    passes = []
    for _ in range(2):
        began = time.process_time()
        for page in pages:
            read(*page)
        passes.append(time.process_time() - began)
    print(1000 * min(passes) / len(pages))


def img2dataset(urls, out):
    from img2dataset import download

    count = len(Path(urls).read_text().split())
    download(
        urls,
        image_size=256,
        output_folder=out,
        output_format="webdataset",
        processes_count=2,
        thread_count=16,
        number_sample_per_shard=-(-count // 2),  # A process takes a whole shard, so two fill both cores.
    )


def scrapy(seeds, out):
    from scrapy import Spider
    from scrapy.crawler import CrawlerProcess
    from scrapy.http import HtmlResponse
    from scrapy.linkextractors import LinkExtractor

    class Pictures(Spider):
        name = "pictures"
        allowed_domains = ["127.0.0.1"]
        start_urls = Path(seeds).read_text().split()
        links = LinkExtractor()

        def parse(self, response):
            if isinstance(response, HtmlResponse):
                urls = map(response.urljoin, response.css("img::attr(src)").getall())
                yield {"image_urls": [url for url in urls if url.startswith("http://127.0.0.1")]}
                yield from response.follow_all(self.links.extract_links(response))

    process = CrawlerProcess(
        {
            "ITEM_PIPELINES": {"scrapy.pipelines.images.ImagesPipeline": 1},
            "IMAGES_STORE": out,
            "IMAGES_THUMBS": {"small": (256, 256)},
            "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
            "DOWNLOAD_DELAY": 0,
            "LOG_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(Pictures)
    process.start()


if __name__ == "__main__":
    {"extract": extract, "img2dataset": img2dataset, "scrapy": scrapy}[sys.argv[1]](*sys.argv[2:])
