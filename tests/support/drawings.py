"""Generated pictures: real photographs, and graphics that look alike but are not the same."""

import io
import random

from PIL import Image, ImageDraw, ImageFont
from skimage import data

WORDS = (
    *("harbour", "council", "report", "winter", "engine", "garden", "market"),
    *("signal", "bridge", "letter", "season", "copper", "island"),
)


def encoded(image, format="PNG", **options):
    out = io.BytesIO()
    image.save(out, format, **options)
    return out.getvalue()


def photograph(name="astronaut"):
    """One of the pictures that ship inside scikit-image."""
    return Image.fromarray(getattr(data, name)()).convert("RGB")


def canvas(size, colour="white", text_size=15):
    image = Image.new("RGB", size, colour)
    pen = ImageDraw.Draw(image)
    pen.font = ImageFont.load_default(text_size)
    return image, pen


def axes(title):
    image, pen = canvas((640, 480))
    pen.text((240, 15), title, "black")
    for step in range(6):
        pen.line((60, 420 - 70 * step, 610, 420 - 70 * step), "#cccccc")
        pen.text((25, 412 - 70 * step), str(20 * step), "black")
    return image, pen


def bar_chart(seed):
    """Seeds differ in the height of one bar."""
    image, pen = axes("Visitors by month")
    for number, height in enumerate((200, 120, 150 + 8 * seed, 300, 260, 90)):
        pen.rectangle((80 + 88 * number, 420 - height, 140 + 88 * number, 420), "#3366aa")
    return image


def line_chart(seed):
    image, pen = axes("Rainfall")
    chance = random.Random(seed)
    pen.line([(60 + 50 * step, 250 + chance.randint(-25, 25)) for step in range(12)], "#aa3333", 2)
    return image


def scanned_page(seed):
    image, pen = canvas((700, 1000), "#ece4d0")
    chance = random.Random(seed)
    for line in range(42):
        pen.text((60, 70 + 20 * line), " ".join(chance.choices(WORDS, k=11)), "#222222")
    return image


def screenshot(seed):
    """Seeds differ in three words."""
    image, pen = canvas((1024, 700), "#f4f4f4")
    pen.rectangle((0, 0, 1024, 40), "#24405c")
    pen.rectangle((0, 40, 200, 700), "#dde3ea")
    for line, word in enumerate(WORDS):
        pen.text((20, 60 + 30 * line), word, "#222222")
        pen.text((240, 160 + 30 * line), " ".join(WORDS[line:]), "#222222")
    pen.text((240, 80), "Saved as " + " ".join(random.Random(seed).sample(WORDS, 3)), "#222222")
    return image


def coloured_shape(seed):
    """The colours are equally light."""
    image, pen = canvas((300, 300))
    colours = [(200, 60, 60), (40, 140, 70), (70, 100, 200), (102, 102, 102), (170, 50, 190), (125, 110, 0)]
    pen.ellipse((110, 110, 190, 190), colours[seed])
    return image


LOOK_ALIKES = (bar_chart, line_chart, scanned_page, screenshot, coloured_shape)
