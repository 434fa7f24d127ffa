"""Wording that marks a caption, or marks a line as something else, in many languages."""

import re

NUMBERED = re.compile(
    r"[(\[]?(?:fig(?:ure|ura|uur|ur)?|abb(?:ildung)?|plate|pl|illus\w*|bild|foto"
    r"|photo|image|afb|rys|obr|kuva|tafel"
    r"|lámina|ábra|şekil|hình|gambar|map|chart|рис(?:унок)?|εικόνα|شكل|चित्र|그림|写真"
    r"|[図图圖])\.? ?(?:\d|[IVX]+\b)",
    re.I,
)
"""Opens a numbered caption."""

PRESENTING = re.compile(
    r"[(\[]?(?:(?:above|below|top|oben|unten|ci-dess[ou]+s|arriba|abajo|sopra|boven)(?: \w+)?[:,)] ?\w"
    r"|pictured|im bild|en la (?:foto|imagen)|sur la photo|nella foto|na (?:foto|zdjęciu|snímku)"
    r"|op de foto|на (?:фото|снимке)|[图圖][为為]|写真は|사진은)",
    re.I,
)
"""Opens a caption by saying which picture it is about."""

POINTING = re.compile(
    r"\((?:[lrcm]|li|re|v\. ?l|left|right|cent|links|rechts|mitte|izq|der|à g|à d"
    r"|g\.|d\.|t\.[hv]|sol|sağ)[^()]{0,14}\)"
    r"|from (?:the )?left|left to right|von links|de gauche|de izquierda|da sinistra|v\.l\.n\.r|слева|справа"
    r"|pictured|file (?:photo|image)|archivbild|symbol(?:bild|foto)"
    r"|左から|[（(][左右][)）]|图为|圖為|资料图|왼쪽|오른쪽"
)
"""Says where something is in the picture, or that this is one."""

ADDRESSING = frozenset(
    """
    i we you my our your me us i'm i’m we're it's it’s here this these following below ich wir du
    ihr mein meine unsere uns mir mich hier je nous vous j'ai notre yo nosotros io noi ik wij я мы
    вы
    """.split()  # noqa: SIM905
)
"""Running text speaks to its reader, as captions seldom do."""

BYLINE = re.compile(
    r"(?:by|von|par|por|di|door|av|af|posted|published|updated|written|veröffentlicht|erstellt|publié|tags?"
    r"|read (?:more|also)|related|see also|lesen sie|auch interessant|lire aussi"
    r"|filed under|chapter|kapitel|(?:step|schritt|étape|paso) \d+|\(?to be continued)\b"
    r"|.{0,24}\d[:h]\d\d\b|.{0,12}\d{1,4}[./-]\d\d?[./-]\d{2,4}.{0,12}$"
    r"|[^\W\d]+(?: [^\W\d]+)?: \W?\d.{0,20}$|.{0,30}\d ?(?:[km]b|px|pixels|min\w*)\b.{0,12}$",
    re.I,
)
"""Opens a byline, a date line, a line of data ("Run time: 30 minutes") or a pointer to another page."""

ADVERT = (
    "advert",
    "sponsor",
    "werbung",
    "anzeige",
    "doubleclick",
    "/ad/",
    "/ads/",
    "banner",
    "affiliate",
    "utm_",
)
AVATAR = re.compile(
    r"/(?:g?r?avatars?|authors?|autor(?:en|es)?|auteurs?|profiles?|users?|people|staff|by|team)/"
)
