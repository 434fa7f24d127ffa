import pytest
from PIL import Image

from cutline_common.neuron import output
from cutline_image_scorer import paper
from cutline_image_scorer.measures import measures_of
from cutline_image_scorer.model import PAPER, NamedImage
from tests.support.drawings import coloured_shape, encoded, photograph


def test_figure_5_decisions_follow_from_the_published_weights():
    """The paper prints 0.46 and 1.21, which its own inputs and weights do not give."""
    logo, sled = (0.54, 0.22, 0.93, 0.01, 0.02, 0.28, 0.12), (0.96, 0.45, 0.79, 0.87, 0.83, 0.82, 0.90)
    assert [output(paper.WEIGHTS, each) for each in (logo, sled)] == pytest.approx([0.37, 1.25], abs=0.01)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("blue_button.gif", 0.05),
        ("blueButton2.gif", 0.05),
        ("bluebutton.gif", 0.2),
        ("logotrans.GIF", 0.2),
        ("page3photo9.GIF", 0.9),
        ("blue_view.jpg", 0.7),
    ],
)
def test_the_name_factor(name, value):
    assert paper.name_suggests_photograph(name) == value


def test_the_six_factors_of_the_pixels():
    image = Image.new("RGB", (4, 1))
    image.putdata([(255, 0, 0), (255, 0, 0), (90, 90, 90), (10, 80, 30)])
    found = measures_of(encoded(image)).factors
    assert [found[name] for name in paper.SIGMOIDS] == pytest.approx(
        [2, 0.25, 3, 0.25, 2 / 3, 0.25], abs=1e-4
    )
    assert measures_of(encoded(Image.new("L", (9, 9)))).factors["squareness"] == 0.5


def test_the_neuron_tells_a_photograph_from_a_logo():
    images = {"cup.jpg": encoded(photograph("coffee"), "JPEG"), "logo.png": encoded(coloured_shape(0))}
    cup, logo = PAPER.scores([NamedImage(name, measures_of(data)) for name, data in images.items()])
    assert logo < PAPER.threshold < cup
