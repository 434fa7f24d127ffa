"""The filter options of `search` and `export`."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import click

from cutline.commands.options import together

if TYPE_CHECKING:
    from cutline_common.index.records import Filters

DAY = click.DateTime(["%Y-%m-%d"])
SCORE = click.FloatRange(0, 1)


def _choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


# A command takes these as `**filters`, and gives them to `filters_from`.
filter_options = together(
    click.option("--site", "sites", multiple=True, metavar="HOST", help="Only this site."),
    click.option("--since", type=DAY, metavar="YYYY-MM-DD", help="Captured on or after this day (UTC)."),
    click.option("--until", type=DAY, metavar="YYYY-MM-DD", help="Captured on or before this day (UTC)."),
    click.option(
        "--size",
        "sizes",
        multiple=True,
        type=_choice("small", "medium", "large"),
        help="Longer side under 400 pixels, under 1,000, or more.",
    ),
    click.option("--min-side", type=click.IntRange(1), help="Both sides at least this many pixels."),
    click.option("--shape", "shapes", multiple=True, type=_choice("landscape", "portrait", "square")),
    click.option("--image-format", "formats", multiple=True, metavar="NAME", help="Such as jpeg or png."),
    click.option("--language", "languages", multiple=True, metavar="CODE", help="The page's, such as de."),
    click.option("--captioned/--uncaptioned", "has_caption", default=None, help="With or without a caption."),
    click.option("--photos/--graphics", "is_photo", default=None, help="Photographs, or all else."),
    click.option("--min-caption-score", type=SCORE, metavar="P"),
    click.option("--min-photo-score", type=SCORE, metavar="P"),
)


def filters_from(since: datetime | None, until: datetime | None, **others: Any) -> "Filters":
    from cutline_common.index.records import Filters

    return Filters(
        since=since and since.replace(tzinfo=UTC),
        until=until and until.replace(tzinfo=UTC) + timedelta(days=1, microseconds=-1),
        **others,
    )
