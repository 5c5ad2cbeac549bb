"""F1 of the extracted text against saved pages' expected text, over word 4-grams."""

import gzip
import json
import time
from collections import Counter
from contextlib import suppress

import numpy as np
from data import data_folder

from stancehouse.errors import InputError
from stancehouse.text.normalise import words
from stancehouse.web.extraction import extract


def grams(text: str) -> Counter:
    tokens = words(text)
    return Counter(tuple(tokens[at : at + 4]) for at in range(len(tokens) - 3))


def precision_and_recall(page: bytes, expected: str) -> tuple[float, float]:
    try:
        article = extract(page, "text/html")
    except InputError:
        return 0, 0
    found, wanted = grams(article.text), grams(expected)
    shared = (found & wanted).total()
    return shared / max(found.total(), 1), shared / wanted.total()


folder = data_folder("pages")
truth = json.loads(next((folder / "benchmark").glob("*.json")).read_bytes())
pages = [
    (gzip.decompress(path.read_bytes()), truth[path.name.removesuffix(".html.gz")]["articleBody"])
    for path in sorted((folder / "benchmark").glob("*.html.gz"))
]
arabic = (folder / "cnn_arabic.expected.txt").read_text(encoding="utf-8")
pages.append(((folder / "cnn_arabic.html").read_bytes(), arabic))
precision, recall = np.mean([precision_and_recall(*page) for page in pages], axis=0)
# The first pass paid for the imports, so a second is timed.
start = time.process_time()
for page, _ in pages:
    with suppress(InputError):
        extract(page, "text/html")
milliseconds = 1000 * (time.process_time() - start) / len(pages)
f1 = 2 * precision * recall / (precision + recall)
print(f"{len(pages)} pages: F1 {f1:.3f}, {milliseconds:.1f} ms a page")
