"""Pages in the many ways that people lay out pictures, with their right captions. For training only.

The labelled pages are mostly news. These add what blogs, manuals, catalogues and hand-written pages do.
"""

from random import Random

from writer import Writer

from cutline_caption_scorer.training import Lesson
from cutline_common.page import read_page

# {i} is a picture, {c} its caption, {k} a credit or nothing, {w} a wrapper's class and {n} a caption's.
# {C} is a caption in capitals.
CAPTIONED = {
    "<figure{w}>{i}<figcaption>{c} {k}</figcaption></figure>": 4,
    "<figure{w}><figcaption>{c}</figcaption>{i}</figure>": 1,
    "<div{w}>{i}<p{n}>{c} {k}</p></div>": 6,
    "<div{w}><div>{i}</div><div{n}>{c}</div><div>{k}</div></div>": 3,
    "<div{w}>{i}<div><span{n}>{c}</span> <span>{k}</span></div></div>": 2,
    "<div{w}>{i}<h5{n}>{c}</h5></div>": 1,
    "<div{w}>{i}{c}</div>": 1,
    "<div{w}>{i}<br>{c}</div>": 2,
    "<span{w}>{i}<span{n}>{c}</span></span>": 1,
    "<div{w}><p{n}>{c}</p>{i}</div>": 3,
    "<div{w}><p class=title><b>{c}</b></p>{i}<p>{k}</p></div>": 1,
    "<div{w}>{i}<p><b>{c}</b></p><p>{c}</p></div>": 1,
    "<div class=figure><p class=title>{c}</p>{i}<p{n}>{c}</p><div>{k}</div></div>": 1,
    "<dl{w}><dt>{i}</dt><dd{n}>{c}</dd></dl>": 1,
    "<p>{i}<br><em>{c}</em></p>": 2,
    "<p>{i}\n<em>{c}</em></p>": 2,
    "<p>{i}<br>{c}</p>": 3,
    "<p align=center>{i}<br><small>{c}</small></p>": 1,
    "<p>{i}</p><p><em>{c}</em> {k}</p>": 6,
    "<p>{i}</p><p{n}>{c}</p>": 2,
    "<p>{i}</p><p>{c}</p>": 5,
    "<div{w}>{i}<div><p>{c}</p></div></div>": 2,
    "<div{w}>{i}<span{n}>{c}</span></div>": 1,
    "<div{w}>{i}</div><h4>{C}</h4>": 1,
    "<p>{i}</p><h5>{c}</h5>": 2,
    "<p>{i}</p><p>{c} {k}</p>": 2,
    "<hr>{i}<br>{c}<hr>": 1,
    "<div><div>{i}</div></div><div><div><p><em>{c}</em></p></div></div>": 1,
    "<figure>{i}</figure><p class=has-text-align-center>{c}</p>": 1,
    "<p style='text-align:center'>{i}</p><p style='text-align:center'>{c}</p>": 2,
    "<p align=center>{i}</p><p align=center><b>{c}</b></p>": 1,
    "<div style='text-align:center'>{i}</div><div style='text-align:center'><i>{c}</i></div>": 1,
    "<p>{i}</p><h6>{c}</h6>": 1,
    "<p>{i}</p><h4><em>{c}</em></h4>": 1,
    "<p>{i}</p><p><strong>{c}</strong></p>": 1,
    "{i}<div class=caption>{c}</div>": 1,
    "<p class=caption>{c}</p><p>{i}</p>": 2,
    "<div class=caption>{c}</div>{i}": 1,
    "<p>{i}</p><p class=caption>{c}</p>": 2,
    "<div aria-describedby={id}>{i}</div><p>{p}</p><p id={id}>{c}</p>": 1,
    "<span id={id}>{c}</span><div aria-labelledby={id}>{i}</div>": 1,
    "<p><i>{c}</i></p><p>{i}</p>": 1,
    "<p align=center><b>{c}</b><br>{i}</p>": 1,
    "<center>{i}<br>{c}</center>": 2,
    "<center>{i}<p>{c}</p></center>": 1,
    "<br>{i}<br><i>{c}</i><br><br>": 3,
    "<table{w}><tr><td>{i}</td></tr><tr><td{n}>{c}</td></tr></table>": 3,
    "<table align=right><tr><td>{i}<br>{c}</td></tr></table>": 1,
    "<table><caption>{c}</caption><tr><td>{i}</td></tr></table>": 1,
    "<table><tr><td>{i}</td><td>{c}</td></tr></table>": 1,
}
# {p} is a paragraph, {s} a sentence, {l} a line that leads in, {h} a heading and {d} a byline or date.
UNCAPTIONED = {
    "<p>{i}</p><p>{p}</p>": 6,
    "<p>{l}</p><p>{i}</p>": 3,
    "<p>{l}<br>{i}</p>": 2,
    "<p>{s}<br>{i}</p>": 2,
    "{s}<br>{i}<br>{s}<br>": 1,
    "<p>{i}{p}</p>": 3,
    "<p>{f}{p}</p>": 2,
    "<p>{s} {i} {s}</p>": 1,
    "<p>{p}{i}</p>": 1,
    "<figure{w}>{i}</figure><p>{p}</p>": 2,
    "<div{w}>{i}</div><h2>{h}</h2><p>{p}</p>": 2,
    "<p align=center>{i}</p><h3>{h}</h3><p>{p}</p>": 1,
    "<p>{i}</p><p><b>{h}</b></p><p>{p}</p>": 1,
    "<h2>{h}</h2>{i}<p>{p}</p>": 2,
    "<h3>{h}</h3><p>{i}</p>": 1,
    "<section><h2>{h}</h2>{f}<p>{p}</p></section>": 2,
    "<div class=row><div>{i}</div><div><h3>{h}</h3><p>{p}</p><p>{p}</p></div></div>": 2,
    "<div{w}>{f}<p>{p} {s}</p><p>{p}</p></div>": 1,
    "<ol><li>{l} {i}</li><li>{s}</li></ol>": 1,
    "<p>{i}</p><ul><li>{h}</li><li>{h}</li><li>{h}</li></ul>": 1,
    "<p>{i}</p><pre>{h}</pre>": 1,
    "<p>{i}</p><blockquote><p>{p}</p></blockquote>": 1,
    "<p>{i}</p><p><a href=/more>{h}</a></p>": 1,
    "{p}<br><br>{i}<br><br>{p}<br>": 2,
    "<table><tr><td>{i}</td><td><h3>{h}</h3>{p} {p}</td></tr></table>": 1,
    "<div{w}>{i}<p>{k}</p></div><p>{p}</p>": 1,
    "<div{w}>{i}<p>{d}</p></div>": 1,
    "<div{w}>{i}<br>{d}</div>": 1,
}
ALBUM_LINES = ("<p>{c}</p>", "<p{n}>{c}</p>", "<p><i>{c}</i></p>", "<p><b>{c}</b></p>", "<div{n}>{c}</div>")
OPENINGS = (
    *("<h1>{t}</h1>", "<h2>{t}</h2>") * 3,
    "<h1>{t}</h1><p>{d}</p>",
    "<header><h1>{t}</h1><p>{s}</p>{i}</header>",
    "<div>{i}<h1>{t}</h1><div>{d}</div></div>",
    "<h1>{t}</h1><div>{i}<div>{d}</div></div>",
    "<h1>{t}</h1><span>{d}</span>{i}<p><b>{s} {s}</b></p>",
    "<center>{i}<h1>{t}</h1></center>",
    "<div class=hero style='background:url({u})'><h1>{t}</h1><p>{h}</p></div>",
)
# {a} is a picture that is not content, and {to} an address on the site.
ASIDES = (
    "<li><a href={to}>{a}<span>{h}</span></a></li>",
    "<div{x}><a href={to}>{a}</a><h3><a href={to}>{h}</a></h3><p>{s}</p></div>",
    "<article><a href={to}><figure>{a}</figure><h2>{h}</h2></a><time>{d}</time></article>",
    "<article{x}><figure>{a}</figure><div><h3><a href={to}>{h}</a></h3><span>{d}</span></div></article>",
    "<div{x}><a href={to}><figure>{a}<figcaption>{h}</figcaption></figure></a></div>",
    "<div{x}>{a}<div><span>{h}</span><p>{d}</p></div><a href={to}></a></div>",
    "<div class=author-box>{a}<div><b>{m}</b><p>{s}</p></div></div>",
    "<div class=comment><div class=avatar>{a}</div><cite>{m}</cite><p>{p}</p></div>",
    "<div class=widget><a href=https://shop.example/?utm_source=x>{a}</a><p>{h}</p></div>",
)
LINKS = ("",) * 9 + ("{}",) * 4 + ("/wiki/File:{}", "/view?id={}", "/a-b-c-d?{}", "https://host.example/?{}")
WRAPPERS = ("", "", "figure", "image", "photo", "center", "box", "x7f", "col-6", "alignright", "wp-caption")
NAMES = ("", "", "", "caption", "desc", "text", "small", "k2p", "title", "legende", "text-center", "note")


class Site:
    def __init__(self, seed: int) -> None:
        self.random = random = Random(seed)
        self.writer = Writer(random)
        self.title = self.writer.words(3, 9)
        self.captions: dict[str, list[str]] = {}
        self.asides: set[str] = set()
        self.classes = {
            key: f" class={name}" if (name := random.choice(names)) else ""
            for key, names in (("w", WRAPPERS), ("n", NAMES), ("x", ("", "card", "teaser", "q9z", "item")))
        }
        self.credits = random.choice((0, 0, 0, 0.7))
        self.alt = random.choice(("none", "none", "other", "other", "caption"))
        self.link = random.choice(LINKS)
        self.size = random.choice(("", "", " width=240 height=180", " width=640 height=420", " width=1024"))

    def picture(self, caption: list[str], extra: str = "") -> str:
        name = self._file(caption)
        alt = {"none": "", "other": self.writer.words(1, 8), "caption": " ".join(caption)}[self.alt]
        tag = f'<img src={name} alt="{alt}"{self.size}{extra}>'
        return (
            f"<a href={self.link.format(name[:-4] if '?' in self.link else name)}>{tag}</a>"
            if self.link
            else tag
        )

    def _file(self, caption: list[str]) -> str:
        name = f"p{len(self.captions)}.jpg"
        self.captions[name] = caption
        return name

    def fill(self, template: str, captioned: bool = True) -> str:
        writer, said = self.writer, [self.writer.caption() for _ in range(template.count("{c}") * captioned)]
        if "{C}" in template:
            template, said = template.replace("{C}", "{c}"), [writer.caption().upper()] * captioned
        unsaid = list(said)
        makers = {
            "{c}": lambda: unsaid.pop(0) if unsaid else "",
            "{i}": lambda: self.picture(said),
            "{f}": lambda: self.picture([], " align=left"),
            "{u}": lambda: self._file([]),
            "{a}": self._aside,
            "{k}": lambda: writer.credit() * (self.random.random() < self.credits),
            "{h}": lambda: writer.words(1, 10),
            "{p}": writer.paragraph,
            "{s}": writer.sentence,
            "{l}": writer.lead_in,
            "{d}": writer.date_line,
            "{m}": writer.name,
        }
        for mark, make in makers.items():
            while mark in template:
                template = template.replace(mark, make(), 1)
        story = "/" + "-".join("story" for _ in range(self.random.randint(1, 7))) + str(len(self.asides))
        return template.format(t=self.title, to=story, id=f"c{len(self.captions)}", **self.classes)

    def _aside(self) -> str:
        self.asides.add(name := f"t{len(self.asides)}.jpg")
        return f"<img src={name}>"

    def prose(self, most: int) -> str:
        forms = self.random.choices(
            ("<p>{p}</p>", "<h2>{h}</h2><p>{p}</p>"), (5, 1), k=self.random.randint(0, most)
        )
        return "".join(map(self.fill, forms))

    def article(self) -> str:
        random = self.random
        captioned, bare = (
            random.choices(list(forms), list(forms.values()))[0] for forms in (CAPTIONED, UNCAPTIONED)
        )
        share, gap = random.choice((0, 0, 0.5, 0.8, 1, 1, 1)), random.choice((0, 2, 4, 4))
        parts = [self.prose(2)]
        for _ in range(random.choice((1, 1, 1, 2, 3, 5, 8))):
            if random.random() < share:
                parts.append(self.fill(captioned))
            else:
                parts.append(self.fill(captioned if share and gap and random.random() < 0.3 else bare, False))
            parts.append(self.prose(gap))
        return "".join(parts)

    def album(self) -> str:
        """Pictures and captions by turns, with nothing to say which goes with which but the two ends."""
        random = self.random
        pair = [random.choice(("<p>{i}</p>", "{i}<br>", "<div>{i}</div>")), random.choice(ALBUM_LINES)]
        template = "".join(pair[:: random.choice((1, -1))])
        return (
            self.prose(1) + "".join(self.fill(template) for _ in range(random.randint(2, 7))) + self.prose(1)
        )

    def gallery(self) -> str:
        random, across = self.random, self.random.randint(2, 4)
        cell = random.choice(("td", "td", "div"))
        row = "tr" if cell == "td" else "div"
        forms = ("columns", "columns", "columns above", "cells", "cells", "shared", "shared", "bare")
        form, inner = (
            random.choice(forms),
            random.choice(("{i}<br>{c}", "{i}<p{n}>{c}</p>", "<div>{i}</div><div>{c}</div>")),
        )
        rows = []
        for _ in range(random.randint(1, 3)):
            said = [self.writer.caption() for _ in range(across)]
            if form == "shared":
                return self._shared(said[0], across)
            if form == "cells":
                lines = [[self.fill(inner) for _ in said]]
            elif form == "bare":
                lines = [[self.picture([]) for _ in said]]
            else:
                lines = [[self.picture([text]) for text in said], said][:: -1 if "above" in form else 1]
            rows += [
                f"<{row}>{''.join(f'<{cell}>{each}</{cell}>' for each in line)}</{row}>" for line in lines
            ]
        grid = "table" if cell == "td" else "div"
        return f"{self.prose(2)}<{grid}>{''.join(rows)}</{grid}>{self.prose(2)}"

    def _shared(self, caption: str, count: int) -> str:
        item = self.random.choice(("{}", "<div>{}</div>", "<figure>{}</figure>"))
        pictures = "".join(item.format(self.picture([caption])) for _ in range(count))
        forms = (
            "<figure>{}<figcaption>{}</figcaption></figure>",
            "<figure class=gallery><div>{}</div><figcaption>{}</figcaption></figure>",
            "<div class=figure>{}<p class=caption>{}</p></div>",
        )
        return self.prose(2) + self.random.choice(forms).format(pictures, caption) + self.prose(2)

    def html(self) -> str:
        random = self.random
        content = random.choices((self.article, self.gallery, self.album), (7, 2, 1))[0]
        body = self.fill(random.choice(OPENINGS)) + content()
        aside = random.choice(ASIDES)
        margin = "".join(self.fill(aside) for _ in range(random.choice((0, 0, 1, 3, 5))))
        main = random.choice(("{}", "<div>{}</div>", "<div id=page><article class=entry>{}</article></div>"))
        side = random.choice(("<div>{}</div>", "<aside>{}</aside>", "<div class=related>{}</div>"))
        foot = self.fill(random.choice(("", "<p><a href=/>{h}</a></p>", "<footer>{h}</footer>", "<hr>{d}")))
        return f"<title>{self.title}</title><body>{main.format(body)}{side.format(margin)}{foot}"


def generated_lesson(seed: int) -> Lesson:
    site = Site(seed)
    page = read_page(site.html(), f"https://generated.example/{seed}.html")
    names = {image.position: image.urls[-1].rpartition("/")[2] for image in page.images}
    captions = [
        ([position], [" ".join(site.captions[name])] if site.captions[name] else [])
        for position, name in names.items()
        if name in site.captions
    ]
    return Lesson(page, captions, {position for position, name in names.items() if name in site.asides})
