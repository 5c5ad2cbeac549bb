"""Builds the word vectors: python -m recipe.word_vectors

They start as the sentence encoder's reading of each piece alone. Then their means are fitted to
its reading of whole sentences, and to bring translations and paraphrases together.
"""

import json
import random
import re
from collections import Counter

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from recipe import public
from recipe.stories import LANGUAGES, statements, stories
from stancehouse.encoders.embedder import Embedder
from stancehouse.settings import EncoderSettings
from stancehouse.similarity.word_vectors import (
    WORD_START,
    WORD_VECTORS_PATH,
    Pieces,
    packed_vectors,
    unit_rows,
)
from stancehouse.text.bags import count_words
from stancehouse.text.normalise import normalise
from stancehouse.text.sentences import split_sentences

WIDTH = 256
STEPS = 1_200
BATCH = 512
LEARNING_RATE = 4e-3
MATCH_SHARPNESS = 14
MATCH_WEIGHT = 0.15
# Arora et al.'s smooth inverse frequency: a piece this common starts at half weight.
COMMON_SHARE = 1e-3
TAUGHT_WORDS = 22
_ARABIC_OR_NUMBER = re.compile(f"{WORD_START}?(?:[\u0621-\u064a]+|[0-9]+|[a-zß-ÿ]?)")
_LATIN = re.compile(f"{WORD_START}?[a-zß-ÿ]+")


def _lead(text: str) -> str:
    return " ".join(sentence.text for sentence in split_sentences(text[:600])[:1])


def matching_texts() -> list[tuple[str, str]]:
    """Pairs of texts that say the same thing, most of them in two languages."""
    pairs = [(row["ar"], row["en"]) for name in public.PARALLEL for row in public.records(name)]
    for row in public.records("xnli-ar"):
        pairs += [(row["claim"], row["claim_en"]), (row["document"], row["document_en"])]
    pairs += [(row["title"], _lead(row["text"])) for row in public.records("news-ant")]
    for name in ("arentail", "fm2"):
        agreeing = [row for row in public.records(name) if row["label"] == "agree"]
        pairs += [(row["claim"], row["document"]) for row in agreeing]
    for row in statements():
        kinds = ("claim", "agree", "disagree", "other_event", "silent")
        pairs += [(row[f"{kind}_ar"], row[f"{kind}_en"]) for kind in kinds]
    for story in stories():
        if story.for_heads:
            continue
        pairs += story.translations
        wordings = (story.claim, story.forward, story.twin or story.claim)
        pairs += [(wording["ar"], wording["en"]) for wording in wordings]
        pairs += [(story.forward["ar"], story.claim[language]) for language in LANGUAGES]
        pairs += [
            (story.claim[language], page.sentences[at])
            for page in story.pages
            for at in page.rationale[:1]
            for language in LANGUAGES
            if page.stance == "agree"
        ]
    return list(dict.fromkeys(pairs))


def english_texts() -> list[str]:
    pages = public.fnc_train()["document"].unique(maintain_order=True).to_list()
    pages += [row["document"] for row in public.records("politihop")]
    sentences = [sentence.text for page in pages for sentence in split_sentences(page)[:10]]
    for name in ("vitaminc", "feverous", "covidfact", "healthver", "factcheck-bench", "scifact"):
        sentences += [row["claim"] for row in public.records(name)[:20_000:2]]
    return list(dict.fromkeys(sentences))


def taught_texts(english: list[str], rng: random.Random) -> list[str]:
    """The sentences whose encoding the vectors imitate. They are short, to cover more words."""
    arabic = [row["title"] for row in public.records("news-ant")[::2]]
    arabic += [row["document"] for row in public.records("arentail")]
    arabic += [row["claim"] for row in public.records("claimreview-ar")]
    arabic += public.ans_train()["document"].to_list()
    pages = [page for story in stories() if not story.for_heads for page in story.pages]
    written = [sentence for page in pages for sentence in page.sentences]
    texts = [*dict.fromkeys(arabic), *rng.sample(english, 10_000), *dict.fromkeys(written)]
    return [" ".join(text.split()[:TAUGHT_WORDS]) for text in texts]


def chosen_pieces(teacher: Embedder, texts: list[str]) -> tuple[Pieces, list[str]]:
    """The teacher's Arabic pieces and the Latin ones that the texts use, and their spellings."""
    listed = json.loads((teacher.folder / "tokenizer.json").read_text("utf-8"))["model"]["vocab"]
    likeliest: dict[str, tuple[float, str]] = {}
    for piece, score in sorted(listed, key=lambda entry: entry[1]):
        key = normalise(piece)
        if key and (_ARABIC_OR_NUMBER.fullmatch(key) or _LATIN.fullmatch(key)):
            likeliest[key] = (score, piece.removeprefix(WORD_START))
    every = Pieces([("<unknown>", 0.0), *((key, score) for key, (score, _) in likeliest.items())])
    used = Counter(_counts(every, texts).indices.tolist())
    kept = [
        (piece, round(score, 2))
        for at, (piece, score) in enumerate(every.scored)
        if at == 0 or used[at] or _ARABIC_OR_NUMBER.fullmatch(piece)
    ]
    return Pieces(kept), ["", *(likeliest[piece][1] for piece, _ in kept[1:])]


def _counts(pieces: Pieces, texts: list[str]) -> sparse.csr_array:
    return pieces.counts(count_words([normalise(text) for text in texts]))


def _means(table: torch.Tensor, weights: torch.Tensor, counts: sparse.csr_array) -> torch.Tensor:
    pieces, starts = torch.from_numpy(counts.indices), torch.from_numpy(counts.indptr[:-1])
    each = torch.from_numpy(counts.data) * weights.exp()[pieces]
    sums = functional.embedding_bag(pieces, table, starts, mode="sum", per_sample_weights=each)
    return functional.normalize(sums)


def fitted(
    start: np.ndarray,
    weights: np.ndarray,
    taught: tuple[sparse.csr_array, np.ndarray],
    matching: tuple[sparse.csr_array, sparse.csr_array],
) -> np.ndarray:
    """`taught` has sentences with the teacher's vectors, and `matching` the two sides of pairs."""
    table = torch.tensor(start, requires_grad=True)
    log_weights = torch.tensor(np.log(weights, dtype=np.float32), requires_grad=True)
    groups = [{"params": [table]}, {"params": [log_weights], "lr": 3 * LEARNING_RATE}]
    # A large epsilon keeps a piece that is met once from leaping to fit that one sentence.
    optimiser = torch.optim.Adam(groups, LEARNING_RATE, eps=2e-5, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, STEPS)
    rng, places = np.random.default_rng(0), torch.arange(BATCH)
    for step in range(STEPS):
        rows = rng.choice(taught[0].shape[0], BATCH, replace=False)
        pairs = rng.choice(matching[0].shape[0], BATCH, replace=False)
        batch = sparse.vstack([taught[0][rows], *(side[pairs] for side in matching)], "csr")
        ours, left, right = _means(table, log_weights, batch).split(BATCH)
        imitation = 1 - (ours * torch.from_numpy(taught[1][rows])).sum(1).mean()
        scores = MATCH_SHARPNESS * left @ right.T
        match = sum(functional.cross_entropy(side, places) for side in (scores, scores.T))
        (imitation + MATCH_WEIGHT * match).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if step % 200 == 0:
            print(f"step {step}: imitation {imitation:.3f}, match {match:.3f}", flush=True)
    return (table * log_weights.exp()[:, None]).detach().numpy()


def main() -> None:
    settings = EncoderSettings()
    teacher = Embedder(settings.embedding, "float32", settings.cache_mb)
    pairs, english = matching_texts(), english_texts()
    taught = taught_texts(english, random.Random(0))
    texts = [*english, *taught, *(text for pair in pairs for text in pair)]
    pieces, spellings = chosen_pieces(teacher, texts)
    print(f"{len(spellings):,} pieces, {len(taught):,} sentences, {len(pairs):,} pairs", flush=True)

    targets, alone = teacher.embed(taught), teacher.embed(spellings)
    targets -= targets.mean(axis=0)
    axes = np.linalg.svd(targets, full_matrices=False)[2][:WIDTH].T
    start = unit_rows((alone - alone.mean(axis=0)) @ axes)
    frequency = _counts(pieces, texts).sum(axis=0)
    weights = COMMON_SHARE / (COMMON_SHARE + frequency / frequency.sum())

    sides = [_counts(pieces, list(side)) for side in zip(*pairs, strict=True)]
    lessons = (_counts(pieces, taught), unit_rows(targets @ axes))
    table = fitted(start, weights, lessons, (sides[0], sides[1]))
    table[0] = 0
    WORD_VECTORS_PATH.write_bytes(packed_vectors(pieces, table))


if __name__ == "__main__":
    main()
