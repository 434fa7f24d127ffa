"""Meaningless text with the shape of captions, headings and running text, in several scripts."""

from random import Random

SYLLABLES = {
    "latin": "ka to mi ra len sor vi an del mu pe stra ol ni ber gau te lo fin har es u da",
    "cyrillic": "ка то ми ра лен сор ви ан дел му пе стра ол ни бер",
    "arabic": "ال مد ين كت اب سو رة جم يل بح نه قر",
    "han": "山 川 町 人 会 年 市 の に を で 海 道 駅 花 学 校 前 新 大",
}
ENGLISH = """
    the of a in on and at with from to is was for boat house river woman tree bridge table
    garden engine old new first small late good view year reason result way part made took found
    said seems works
""".split()  # noqa: SIM905
PRONOUNS = ("I", "we", "you", "my", "our", "this", "here", "ich", "wir", "nous")
POINTERS = ("(left)", "(r.)", "(links)", "from left", "pictured", "(v.l.)", "(centre)")
NUMBERINGS = ("Figure {}: ", "Fig. {}. ", "Abb. {}: ", "Plate {} ", "Figura {}. ", "Above: ", "Below: ")


class Writer:
    def __init__(self, random: Random) -> None:
        self._random = random
        script = random.choices(list(SYLLABLES), (14, 2, 1, 3))[0]
        self._syllables = SYLLABLES[script].split()
        self._english = script == "latin" and random.random() < 0.5
        self._space, self._stop = ("", "。") if script == "han" else (" ", ".")
        self._capitals = random.choice((0.1, 0.1, 0.3))
        self._personal = random.choice((0, 0.02, 0.08)) if script == "latin" else 0
        self._caption_words = random.choice(((1, 4), (2, 8), (3, 12), (5, 20), (8, 30), (10, 60)))
        self._caption_stop = random.choice((0, 0.1, 0.5, 0.9, 1))
        self._numbering = random.choice(NUMBERINGS) if random.random() < 0.15 else ""
        self._sentences = random.choice((1, 2, 4, 6))

    def words(self, fewest: int, most: int, personal: float = 0) -> str:
        random, words = self._random, []
        for index in range(random.randint(fewest, most)):
            word = "".join(random.choices(self._syllables, k=random.randint(1, 3)))
            if self._english and random.random() < 0.7:
                word = random.choice(ENGLISH)
            if random.random() < personal:
                word = random.choice(PRONOUNS)
            words.append(word.capitalize() if not index or random.random() < self._capitals else word)
        return self._space.join(words)

    def name(self) -> str:
        return f"{self.words(1, 1)} {self.words(1, 1)}"

    def caption(self) -> str:
        random = self._random
        text = self._numbering.format(random.randint(1, 20)) + self.words(
            *self._caption_words, self._personal / 3
        )
        if len(text) > 120:
            text = f"{text[:70].strip()}{self._stop} {text[70:].strip().capitalize()}"
        if random.random() < 0.06:
            text += f" {random.choice(POINTERS)} {self.words(1, 3).lower()}"
        if random.random() < 0.15:
            text += f", {random.randint(1850, 2025)}"
        if random.random() < 0.04:
            return random.choice(
                (f"({text})", f"{text}!", f"{text}?", f"“{text}”", text.lower(), text.upper())
            )
        return text + self._stop * (random.random() < self._caption_stop)

    def sentence(self) -> str:
        year = f" {self._random.randint(1850, 2025)}" * (self._random.random() < 0.08)
        stop = self._random.choices((self._stop, "!", "?"), (14, 1, 1))[0]
        return self.words(6, 26, self._personal) + year + stop

    def paragraph(self) -> str:
        return self._space.join(self.sentence() for _ in range(self._random.randint(1, self._sentences + 1)))

    def lead_in(self) -> str:
        return self.words(3, 18, self._personal * 2) + self._random.choice((":", ":", self._stop))

    def date_line(self) -> str:
        day, name = self._random.randint(1, 28), self.name()
        forms = (
            f"By {name}",
            f"{day}.03.2019",
            f"Posted on March {day}, 2014 by {name}",
            f"{day} {name} 2021 10:32",
            f"{name}: {day} {self.words(1, 1).lower()}",
            f"640 x 480, {day} KB",
        )
        return self._random.choice(forms)

    def credit(self) -> str:
        forms = ("Photo: {}", "© {}", "Foto: {}/dpa", "({}/Getty Images)", "Image credit: {}", "{} / AFP")
        return self._random.choice(forms).format(self.name())
