"""Measure the merging of copies: how many merge with their original, and which different files do.

python scripts/image_model/copies.py DATA
"""

import io
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import click
from PIL import Image

from cutline_common.imaging import decode
from cutline_common.likeness import buckets, fingerprint, same_picture
from cutline_image_scorer.labels import read_labels

COPIES = {
    "same size, JPEG 60": (1.0, Image.Resampling.NEAREST, "JPEG", 60),
    "same size, JPEG 85": (1.0, Image.Resampling.NEAREST, "JPEG", 85),
    "80%, bicubic, JPEG 75": (0.8, Image.Resampling.BICUBIC, "JPEG", 75),
    "75%, Lanczos, WebP 80": (0.75, Image.Resampling.LANCZOS, "WEBP", 80),
    "60%, bilinear, PNG": (0.6, Image.Resampling.BILINEAR, "PNG", 0),
    "50%, Lanczos, JPEG 80": (0.5, Image.Resampling.LANCZOS, "JPEG", 80),
}


def copy_of(image: Image.Image, kind: str) -> bytes:
    scale, resampling, format, quality = COPIES[kind]
    size, out = (max(1, round(image.width * scale)), max(1, round(image.height * scale))), io.BytesIO()
    image.resize(size, resampling).save(out, format, quality=quality, compress_level=1, method=0)
    return out.getvalue()


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    labels = read_labels(data)
    rivals: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for label in labels:
        original = label.path.read_bytes()
        image = decode(original, side=None).image
        for kind, file in {"": original, **{kind: copy_of(image, kind) for kind in COPIES}}.items():
            if found := fingerprint(decode(file)):
                for bucket in buckets(found):
                    rivals[bucket].append((label.file, kind, found))
    pairs = {pair for bucket in rivals.values() for pair in combinations(bucket, 2)}
    merged = [(a, b) for a, b in pairs if same_picture(a[2], b[2])]
    counts = Counter(b[1] for a, b in merged if a[0] == b[0] and not a[1])
    for kind in COPIES:
        click.echo(f"{kind:24}{counts[kind] / len(labels):.1%}")
    click.echo(f"{'all copies':24}{counts.total() / len(labels) / len(COPIES):.1%}")
    for one, other in sorted({(a[0], b[0]) for a, b in merged if a[0] != b[0]}):
        click.echo(f"merged across files: {one} and {other}")


if __name__ == "__main__":
    main()
