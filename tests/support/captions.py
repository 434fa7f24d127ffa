"""Small pages for the caption model, and what it makes of them."""

import json

import cutline

URL = "https://site.example/walks/coast.html"
PROSE = (
    "<p>The path leaves the village by the old chapel and climbs for about a mile through gorse and bracken."
    " We stopped twice on the way up, once for the view and once because the dog had found something dead."
    " After the second gate the ground levels out and the walking is easy for the rest of the morning.</p>"
)


def article(body):
    return f"<title>A coast walk</title><main><h1>A coast walk</h1>{PROSE}{body}{PROSE}</main>"


def pictures(html, url=URL, **options):
    """By file name, without its ending."""
    found = cutline.extract(html, url, **options)
    return {picture.url.rpartition("/")[2].partition(".")[0]: picture for picture in found}


def captions(body):
    return {name: picture.caption for name, picture in pictures(article(body)).items()}


def write_gold(folder, pages):
    """`pages` maps each URL to its HTML and its captions by file name."""
    lines = []
    for number, (url, (html, wanted)) in enumerate(pages.items()):
        (folder / f"{number}.html").write_text(html, encoding="utf-8")
        images = [{"urls": [f"{name}.jpg"], "caption": caption} for name, caption in wanted.items()]
        lines.append(json.dumps({"url": url, "file": f"{number}.html", "images": images}) + "\n")
    (folder / "gold.jsonl").write_text("".join(lines), encoding="utf-8")
    return folder / "gold.jsonl"
