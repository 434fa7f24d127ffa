"""Buttons, counters and labels that stand in a caption and are no part of it."""

import re

_CLICK = r"click|tap|klick\w*|anklicken|clique[zr]|clic|clicca|clique|klik\w*|pincha|нажмите|кликните"
_ENLARGE = (
    r"enlarge\w*|expand|zoom\w*|larger|bigger|full[- ]?(?:size|screen)d?|vergr(?:ö"
    r"|oe)(?:ß|ss)er\w+|großansicht"
    r"|vollbild\w*|agrandir|ampliar|agrandar|ingrandi\w+|vergro[ot]+\w*|powiększ\w*"
    r"|zvětšit|förstora|forstørr?"
    r"|увелич\w+|büyüt\w*"
)
_NOUN = r"(?:this |the |das |la |l['’])?(?:image|photo|picture|foto|bild|imagen|immagine|afbeelding|slide)s?"
_COUNTER = r"\d{1,3} ?(?:/|of|von|sur|de|di|van|av|af|z|из) ?\d{1,3}"
_WHOLE = re.compile(
    rf"""(?:{_NOUN}\ )?(?:{_ENLARGE})(?:\ {_NOUN})?
    |(?:\w+\ ){{0,3}}(?:{_CLICK})\ (?:[\w'’]+\ ){{0,6}}(?:{_ENLARGE})(?:\ \w+){{0,2}}
    |(?:\w+\ ){{0,2}}(?:{_ENLARGE})\ (?:\w+\ ){{0,4}}(?:{_CLICK})
    |(?:show|hide|toggle|view|open|close|see|read|download)(?:\ (?:in|all|the|this|\d+))*
        (?:\ (?:more|less|larger|original|full[- ]?(?:size|screen)|gallery|caption|{_NOUN}))*
    |(?:{_NOUN}\ )?{_COUNTER.replace(" ", "[ ]")}|\d{{1,3}}\ (?:photos|pictures|images|bilder|fotos)
    |(?:previous|prev|next)(?:\ {_NOUN})?|more|less|share|tweet|pin\ it|print|caption|image\ caption
    |opens\ (?:in\ )?(?:a\ )?new\ (?:tab|window)|(?:buy|purchase|order)\ (?:\w+\ )?(?:{_NOUN}|rights|prints?)
    |(?:(?:story|article)\ continues\ (?:below|after)\ (?:this\ )?)?advertisement
    |anzeige|werbung|publicité|publicidad|pubblicità|reklama|annonse|pr|ad|loading
    |mehr(?:\ anzeigen|\ lesen)?|weniger|weiterlesen|schließen|teilen|zurück|weiter
    |vis\ mer|visa\ mer|lees\ meer
    |voir\ plus|lire\ la\ suite|fermer|ver\ más|leer\ más|suivant|précédent|pg\ \d+|\d\d?:\d\d
    |(?:画像|写真)?を?(?:クリック(?:で|して|すると))?拡大(?:する|表示|します)?|.{{0,8}}(?:画像|写真)を見る.{{0,6}}
    |(?:点击)?(?:查看|放大)(?:大图|原图|图片)?|(?:이미지|사진)\ ?(?:확대|크게)\ ?(?:보기)?""",
    re.VERBOSE,
)
_EDGES = " .,:;!…|»«<>›‹→←[]()（）+-–—•·*"
_LABEL = re.compile(
    rf"(?:{_NOUN} {_COUNTER}\b|\d{{1,3}} (?:of|/) \d{{1,3}}(?= ?[|:–—])|(?:(?:image"
    r"|photo|media) )?caption ?[:,]"
    r"|bildunterschrift:|légende ?:|pie de foto[:,]|图注[:：]|图说[:：]|[▲△↑])[ |:–—-]*",
    re.I,
)
_LAST_ASIDE = re.compile(r"(?:[(\[]|(?<=[.!?] ))([^.()\[\]]{5,60})[.!)\]]*$")
_ASKS_FOR_CLICK = re.compile(rf"(?:\w+ ){{0,2}}(?:{_CLICK})\b")
_OF_VIEWING = re.compile(rf"{_ENLARGE}|größer|\b{_NOUN}\b")
_PROMPT = re.compile(rf"{_CLICK}|{_ENLARGE}")


def is_control(text: str) -> bool:
    if len(text) > 70:
        return False
    bare = text.strip(_EDGES).lower()
    return not bare or bool(
        _WHOLE.fullmatch(bare) or (_ASKS_FOR_CLICK.match(bare) and _OF_VIEWING.search(bare))
    )


def without_controls(text: str) -> str:
    """Drop a leading label or counter, and a closing "click to enlarge"."""
    if label := _LABEL.match(text):
        text = text[label.end() :]
    aside = _LAST_ASIDE.search(text, max(0, len(text) - 64))
    if aside and _PROMPT.search(aside[1].lower()) and is_control(aside[1]):
        return text[: aside.start()].rstrip()
    return text
