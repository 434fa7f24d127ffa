"""Telling who made or owns a picture from what it shows."""

import re

_PICTURE_WORDS = """
    photo photos photograph photographs photography picture pictures pic image images
    illustration illustrations foto fotos foto's fotó fotoğraf fotografía fotografia fotografie
    fotografija bild bilder bilde billede grafik grafikk beeld illustratie illustrasjon
    ilustración ilustração ilustrace imagen imagem immagine kuva kuvat mynd ljósmynd zdjęcie
    zdjęcia snímek kép görsel фото фотография иллюстрация изображение снимка φωτογραφία ảnh
    gambar ภาพ صورة الصورة عکس फोटो तस्वीर 사진 그래픽
"""
_KIND_WORDS = """
    graphic graphics infographic map chart screenshot video artwork drawing collage montage 写真
    画像 图 圖 图片 圖片 照片
"""
_CREDIT_WORDS = """
    credit credits crédit crédits crédito créditos credito crediti copyright
    courtesy source sources photographer quelle quellen bildquelle fotoquelle
    bildrechte bildnachweis fotonachweis fotocredit bildcredit urheber rechte
    fotograf fotografin fotograaf photographe fuente fonte bron källa kilde
    lähde źródło zdroj forrás kaynak sursa izvor vir šaltinis nuotr nguồn
    sumber источник джерело πηγή المصدر تصوير צילום קרדיט स्रोत 출처 제공 촬영 撮影 提供
    出典 来源 來源 图源 圖源 摄影 攝影 供图 图片来源 圖片來源 資料來源
    写真提供 画像提供 사진제공 repro attribution
"""
_AMBIGUOUS = frozenset(_PICTURE_WORDS.split())
"""Labels that may also introduce a description: "Photo: the bridge at dawn"."""
_CLOSING = frozenset(_KIND_WORDS.split())
"""Labels of a credit only after a caption: "Map: South Asia" is a title."""
_LABELS = _AMBIGUOUS | _CLOSING | frozenset(_CREDIT_WORDS.split())
_BARE_LABELS = _LABELS - _CLOSING
_QUALIFIERS = _LABELS | {
    "file",
    "stock",
    "header",
    "cover",
    "featured",
    "data",
    "de",
    "la",
    "top",
    "lead",
    "figure",
}
_COMPOUND = re.compile(r"(?:symbol|archiv|arkiv|titel|presse|agentur|illustra\w+|themen)(?:foto|bild|bilde)")

_AGENCY = re.compile(
    r"\b(?:AP|AFP|BBC|EPA|EFE|ANP|ANSA|APA|AAP|PA|NTB|TT|PAP|ČTK|TASS|PTI|ANI|UPI"
    r"|KNA|DPA|dpa|epd|ddp|imago|IMAGO"
    r"|Imago|REUTERS|Reuters|Getty|GETTY|Associated Press|Bloomberg|Shutterstock|shutterstock|iStock\w*|Alamy"
    r"|Adobe ?Stock|stock\.adobe|Unsplash|Pixabay|pixabay|Pexels|pixelio|Fotolia"
    r"|Dreamstime|Depositphotos|Flickr"
    r"|flickr|Wikimedia|Wikipedia|Keystone|KEYSTONE|Belga|BELGA|Scanpix|Ritzau"
    r"|Xinhua|Kyodo|Yonhap|Europa Press"
    r"|[Pp]icture[ -][Aa]lliance|Supplied|Handout|Archiv|[Pp]rivat|CC[ -]BY|CC0|[Pp]ublic [Dd]omain)\b"
    r"|연합뉴스|뉴시스|뉴스1|게티이미지|共同|時事|ロイター|ＡＰ|ＡＦＰ|新华社|中新社|中央社|路透|视觉中国"
    r"|ТАСС|РИА Новости|УНІАН|رويترز|غيتي|الأناضول|أ ف ب"
)
_SMALL_WORDS = frozenset(
    """
    via de del della di da do dos du des la le van von der den ter bin al el and und og och et y e
    for für the of by dpa epd ddp imago images picture alliance stock photo foto pool file archive
    privat pixabay pixelio flickr shutterstock licensed under license licence public domain own work
    all rights reserved courtesy nuotr.
    """.split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W\d_][\w'’.-]*")
_SENTENCE_END = '.!?。！？।”"»“)）'
_SEPARATORS = " |/—–-·•,;=＝／｜"
_OPENERS = "([（【〔<"
_CLOSERS = ")]）】〕>"

_CUE = re.compile(r"[:：=／/©Ⓒⓒ📷📸（(]|Copyright|redit|ot\. ")
_COLON = re.compile(r" ?[:：=／]|(?<=[图圖影])/|(?<=redit)\.\.\.")
_LAST_WORD = re.compile(r"([^\W\d_][\w'\u0900-\u097f]*)[ -]?$")
_SIGN = re.compile(r"©|Ⓒ|ⓒ|📷|📸|（[CcＣ]）|\([Cc]\)(?= ?(?:\d{4}|[A-Z]))|Copyright\b(?! [a-z])|[Ff]ot\. ")
_PHRASE = re.compile(
    r"(?:^|(?<=[.!?,|—–/-] )|(?<=[(\[]))(?:"
    r"(?:(?:file |stock |header |cover )?(?:photo(?:graph)?s?|pictures?|images?"
    r"|illustrations?|graphics?|fotos?) )+"
    r"(?:(?:taken |provided |supplied )?by|via|courtesy(?: of)?|credits?|cortesía(?: de)?|door) "
    r"|courtesy (?:of )?(?=(?:the )?(?-i:[A-Z]))|(?=all rights reserved"
    r"|tous droits réservés|mit freundlicher genehmigung))",
    re.I,
)
_PHRASE_CUE = re.compile(r" by | via |ourtesy| [Cc]redit|ights reserved|droits r|freundlicher|ortesía| door ")
_BY_SUFFIX = re.compile(r"(?:撮影|提供|摄|攝|供图|제공|기자|nuotr\.?|[Pp]hoto|PHOTO)$")
_FOR_A_PAPER = re.compile(r"[A-Z]\w+ [A-Z]\w+ for (?:[Tt]he )?[A-Z]")
_LAST_BRACKET = re.compile(r"[(\[（【<]((?:[^()\[\]（）【】<>]|\([^()]*\)){2,120})[)\]）】>]\.?$")
_LAST_BREAK = re.compile(
    r"(?<=[^\s.]{3}[.!?] )|(?<=\.[A-Z]\. )|(?<=[\d)다][.!?] )|(?<=। )|(?<=[。！？])"
    r"| [|/—–] |＝|(?<=[.!?][\"”»“] )"
)
_MAY_BREAK = re.compile(r"[.!?।|/—–\"”»“。！？＝]")
"""Far quicker than `_LAST_BREAK`, which it tells where to begin."""
_FORMALITY = re.compile(r"(?:撮影|摄|攝| 기자|[.,]? ?all rights reserved\.?|^tous droits réservés)$", re.I)
_TAIL = 240
"""A credit lies within so many characters of a caption's end."""


def is_name(text: str) -> bool:
    """Short, and made of proper names rather than of a sentence's words."""
    if len(text) > 120:
        return False
    words = _WORD.findall(text)
    if not any(word[0].isupper() for word in words):
        return 0 < len(words) <= 4 and (len(text) <= 24 or _AGENCY.search(text) is not None)
    plain = sum("." not in word[:-1] for word in words if word.islower() and word not in _SMALL_WORDS)
    return len(words) <= 14 and plain <= len(words) // 6


def looks_like_credit(text: str) -> bool:
    """A name with the marks of a credit, though with no label."""
    return is_name(text) and bool(
        "/" in text or _FOR_A_PAPER.match(text) or _AGENCY.search(text) or _BY_SUFFIX.search(text[-6:])
    )


def is_credit(text: str) -> bool:
    """Enough of a credit to be one with no caption before it."""
    if not is_name(text) or not (_AGENCY.search(text) or _BY_SUFFIX.search(text[-6:])):
        return False
    bare = _AGENCY.sub("", text).strip(" ()[].")
    return any(mark in text for mark in ("/", " via ", "CC", ".com")) or bare in (
        "",
        "Images",
        "Commons",
        "Photo",
    )


def split_credit(text: str) -> tuple[str, str | None]:
    """The caption and the credit in one line of text. Either may be missing."""
    if len(text) < 20 and text.strip(_SEPARATORS + _OPENERS + ":").lower() in _BARE_LABELS:
        return "", None
    start = max(0, len(text) - _TAIL)
    finders = (_after_colon, _after_sign, _after_phrase) if _CUE.search(text, start) else (_after_phrase,)
    cuts = [cut for find in finders if (cut := find(text, start))]
    if cuts:
        end, begin = min(cuts)
        return _cut(text, end, begin)
    if is_credit(text) and text.count(" / ") < 2 and not _LAST_BREAK.search(text.replace(" / ", "/")):
        return "", tidy_credit(text)
    return _unlabelled(text, start)


def tidy_credit(text: str) -> str | None:
    text = text.strip(_SEPARATORS + ":©")
    if text[:1] in _OPENERS and text.rstrip(".")[-1:] in _CLOSERS:
        text = text.rstrip(".")[1:-1]
    if text.endswith(")") and "(" not in text:
        text = text[:-1]
    return _FORMALITY.sub("", text).strip(_SEPARATORS + "©") or None


def _cut(text: str, end: int, begin: int) -> tuple[str, str | None]:
    caption, credit = text[:end].rstrip(), text[begin:]
    opened = max(map(caption.rfind, _OPENERS))
    if opened > max(map(caption.rfind, _CLOSERS)):
        closed = max(map(credit.rfind, _CLOSERS))
        rest = credit[closed + 1 :].strip(" .") if closed >= 0 else ""
        inside = caption[opened + 1 :].strip()
        credit = credit[:closed] if closed >= 0 else credit
        if is_name(inside):
            credit = f"{inside} {text[end:begin]}{credit}"
        elif inside:
            return f"{caption.rstrip(_SEPARATORS)}{text[begin + len(credit) :]}", tidy_credit(credit)
        caption = f"{caption[:opened].rstrip()} {rest}"
    elif not caption and (rest := _description_after(credit)):
        caption, credit = rest, credit[: -len(rest)].rstrip(". ")
    if label := _PHRASE.match(credit := credit.strip()):
        credit = credit[label.end() :]
    return caption.strip(_SEPARATORS), tidy_credit(credit)


def _description_after(credit: str) -> str:
    """Some sites put the credit first: "Photo: A. Berg. The harbour as the ferry comes in."."""
    for cut in _LAST_BREAK.finditer(credit, 0, 100):
        rest = credit[cut.end() :]
        if len(rest) > 25 and is_name(credit[: cut.start()]) and not is_name(rest) and "icen" not in rest:
            return rest
    return ""


def _after_colon(text: str, start: int) -> tuple[int, int] | None:
    for colon in _COLON.finditer(text, start):
        word = _LAST_WORD.search(text, max(0, colon.start() - 24), colon.start())
        if not word or not ((label := word[1].lower()) in _LABELS or _COMPOUND.fullmatch(label)):
            continue
        end = word.start()
        while (word := _LAST_WORD.search(text, max(0, end - 24), end)) and word[1].lower() in _QUALIFIERS:
            end = word.start()
        before, rest = text[:end].rstrip(), text[colon.end() :]
        set_off = not before or before[-1] in _SENTENCE_END + _SEPARATORS + _OPENERS
        if not set_off and (text[end].islower() or not is_name(rest)):
            continue
        opening = _LAST_BREAK.split(rest, maxsplit=1)[0].split(",")[0]
        if not before and label in _CLOSING and not looks_like_credit(rest):
            continue
        if before or label not in _AMBIGUOUS or is_name(opening) or _AGENCY.search(rest):
            return end, colon.end()
    return None


def _after_sign(text: str, start: int) -> tuple[int, int] | None:
    sign = _SIGN.search(text, start)
    if not sign or (sign[0] == "(c)" and "(b)" in text) or (sign[0] == "(C)" and "(B)" in text):
        return None
    if sign[0] in ("(C)", "(c)") and sign.start() and not is_name(text[sign.end() :]):
        return None
    end = sign.start()
    if (word := _LAST_WORD.search(text, max(0, end - 24), end)) and word[1].lower() in _LABELS:
        end = word.start()
    return end, sign.end()


def _after_phrase(text: str, start: int) -> tuple[int, int] | None:
    phrase = _PHRASE_CUE.search(text, start) and _PHRASE.search(text, start)
    return phrase.span() if phrase else None


def _unlabelled(text: str, start: int) -> tuple[str, str | None]:
    """A credit with no label is known by its shape, in brackets or after the last sentence."""
    if text[-1:] in _CLOSERS + "." and (bracket := _LAST_BRACKET.search(text, start)):
        caption, inside = text[: bracket.start()].rstrip(), bracket[1]
        after_sentence = caption[-1:] in '.!?”"' and inside[0].isupper() and not re.search(r"\d", inside)
        marked = looks_like_credit(inside) and (after_sentence or "/" not in inside or " " in inside)
        if is_credit(inside) or marked or (caption and after_sentence and is_name(inside)):
            return caption, tidy_credit(inside)
    if text[-1:] not in "!?。" and (first := _MAY_BREAK.search(text, max(0, len(text) - 112))):
        for cut in _LAST_BREAK.finditer(text, max(first.start() - 1, len(text) - 110)):
            rest = text[cut.end() :]
            label, _, name = rest.partition(" ")
            if label.lower() in _AMBIGUOUS and " " in name and name[0].isupper() and is_name(name):
                return text[: cut.start()].strip(_SEPARATORS), tidy_credit(name)
            if looks_like_credit(rest) or (text[cut.start() - 1] == "." and "|" in cut[0] and is_name(rest)):
                return text[: cut.start()].strip(_SEPARATORS), tidy_credit(rest)
    return text, None
