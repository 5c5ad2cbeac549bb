"""Times each feature through each interface that offers it, on one item and on many.

    python benchmarks/interfaces.py [--model MODEL] [SECTION ...]

The archive holds Check-COVID's abstracts, and each check gets claims of Check-COVID's that are new
to the workspace. A time for one item is a median. A command's time includes its start, and a
form's includes the page that it leads to. `serve` is running, except in the first column.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import count, islice
from pathlib import Path
from unittest.mock import patch

import polars as pl
from commands import fresh_cache
from data import data_folder
from served_desk import Site, Terminal, browser_page, serving
from stopwatch import ALONE, API, COMMAND, DASHBOARD, PYTHON, Stopwatch, shown

import stancehouse
from stancehouse.corpora.formats import read_corpus

REPEATS = 3
MANY_CLAIMS = 20
MANY_PAIRS = 5_000
WARM_PAIRS = 100
# As many as a search brings for one claim.
DOCUMENTS_EACH = 10
SPEECH_ARTICLES = 20
LABELS = 700
MOST_OVER_THE_COMMAND = 1.2
MOST_WARM_SECONDS = 0.015
_ORIGIN = "https://origin.example/post"


class Bench:
    """The inputs and the workspace that the sections share. Each is made when first needed."""

    def __init__(self, folder: Path, model: str, stack: ExitStack) -> None:
        self.folder, self.model, self._stack = folder, model, stack
        self._numbers = count()
        papers = pl.read_ndjson(data_folder("check-covid") / "corpus.json")
        self.abstracts = papers.select("title", text=pl.col("abstract").list.join(" "))
        covid = read_corpus(data_folder("check-covid"), "check-covid")
        distinct = covid["claim"].unique(maintain_order=True)
        self._claims = iter(distinct.shuffle(seed=0))

    def new_claims(self, number: int) -> list[str]:
        return list(islice(self._claims, number))

    def new_path(self, suffix: str = "") -> Path:
        return self.folder / f"{next(self._numbers)}{suffix}"

    def table(self, rows: pl.DataFrame) -> Path:
        rows.write_ndjson(path := self.new_path(".jsonl"))
        return path

    def text_file(self, text: str) -> Path:
        (path := self.new_path(".txt")).write_text(text, encoding="utf-8")
        return path

    @cached_property
    def news(self) -> pl.DataFrame:
        """The pairs of FNC-1's test set."""
        pairs = read_corpus(data_folder("fnc1"), "fnc1").filter(split="test")
        return pairs.select("claim", "document")

    @cached_property
    def articles(self) -> pl.Series:
        return self.news["document"].unique(maintain_order=True)

    @cached_property
    def terminal(self) -> Terminal:
        return Terminal(self.folder / "served", self.model)

    @cached_property
    def site(self) -> Site:
        site = self._stack.enter_context(serving(self.terminal.workspace))
        self.terminal("archive", "add", self.table(self.abstracts))
        return site

    @property
    def command(self) -> Terminal:
        """The terminal, once `serve` is running beside it."""
        _ = self.site
        return self.terminal

    @cached_property
    def reports(self) -> list[dict]:
        """Checked claims that have evidence."""
        printed = self.command("check", *self.new_claims(MANY_CLAIMS), "--json")
        return [report for report in map(json.loads, printed.splitlines()) if report["evidence"]]

    @property
    def claim_ids(self) -> list[str]:
        return [report["claim_id"] for report in self.reports]


def _judge_many(bench: Bench, watch: Stopwatch, job: str, pairs: pl.DataFrame) -> float:
    """The time of `predict_many` over that of the command. Each starts with an empty cache."""
    command = partial(bench.terminal, "predict", bench.table(pairs), "--json")
    with patch.dict(os.environ):
        fresh_cache(bench.folder)
        by_command = watch.once(job, COMMAND, command)
        fresh_cache(bench.folder)
        in_python = watch.once(job, PYTHON, lambda: stancehouse.predict_many(pairs, bench.model))
    return in_python / by_command


def judging(bench: Bench, watch: Stopwatch) -> None:
    job = f"judge {MANY_PAIRS:,} English pairs"
    ratios = [_judge_many(bench, watch, job, bench.news.head(MANY_PAIRS))]
    arabic = read_corpus(data_folder("ans") / "dev.csv", "ans").select("claim", "document")
    ratios.append(_judge_many(bench, watch, f"judge {arabic.height:,} Arabic pairs", arabic))
    watch.target(
        f"`predict_many` takes at most {max(ratios):.0%} of the command's time, and should take no"
        f" more than {MOST_OVER_THE_COMMAND:.0%}",
        max(ratios) <= MOST_OVER_THE_COMMAND,
    )

    others = bench.news.slice(MANY_PAIRS).sample(WARM_PAIRS, seed=0)
    files = [bench.table(others.slice(at, 1)) for at in range(REPEATS)]
    watch.median("judge a pair", COMMAND, partial(bench.terminal, "predict"), files)

    def warm_predict(job: str, model: str) -> float:
        stancehouse.predict("Warm", "Warm", model)
        return watch.median(
            job, PYTHON, lambda pair: stancehouse.predict(*pair, model), others.rows()
        )

    seconds = warm_predict("judge a pair", bench.model)
    if bench.model != "fast":
        seconds = warm_predict("judge a pair with `fast`", "fast")
    watch.target(
        f"A warm `predict` with `fast` takes {shown(seconds)}, and should take under"
        f" {shown(MOST_WARM_SECONDS)}",
        seconds < MOST_WARM_SECONDS,
    )


_ONE_CHECK, _MANY_CHECKS = "check a claim", f"check {MANY_CLAIMS} claims"


def _check_by_command(bench: Bench, watch: Stopwatch) -> None:
    alone = Terminal(bench.folder / "alone", bench.model)
    job = f"add {bench.abstracts.height:,} abstracts"
    watch.once(job, ALONE, partial(alone, "archive", "add", bench.table(bench.abstracts)))
    watch.once(_ONE_CHECK, ALONE, partial(alone, "check", *bench.new_claims(1)))
    watch.once(_MANY_CHECKS, ALONE, partial(alone, "check", *bench.new_claims(MANY_CLAIMS)))
    check = partial(bench.command, "check")
    watch.once("check the first claim after a start", COMMAND, partial(check, *bench.new_claims(1)))
    watch.median(_ONE_CHECK, COMMAND, check, bench.new_claims(REPEATS))
    watch.once(_MANY_CHECKS, COMMAND, partial(check, *bench.new_claims(MANY_CLAIMS)))


def _check_in_python(bench: Bench, watch: Stopwatch) -> None:
    """Python does not search, so each claim is given its own abstract among some others."""
    folder = data_folder("check-covid")
    papers = pl.read_ndjson(folder / "corpus.json")["cord_id"].to_list()
    claims = pl.read_ndjson(folder / "Check-COVID_all.json").select(
        pl.col("claim").str.strip_chars(), "cord_id"
    )
    paper_of = dict(claims.rows())

    def check(claim: str) -> None:
        last = max(papers.index(paper_of[claim]) + 1, DOCUMENTS_EACH)
        stancehouse.check(claim, bench.abstracts[last - DOCUMENTS_EACH : last], bench.model)

    first, *others = islice(list(paper_of)[::MANY_CLAIMS], 1 + REPEATS + MANY_CLAIMS)
    check(first)
    watch.median(_ONE_CHECK, PYTHON, check, others[:REPEATS])
    watch.once(_MANY_CHECKS, PYTHON, lambda: list(map(check, others[REPEATS:])))


def _check_by_api(bench: Bench, watch: Stopwatch) -> None:
    def check(*claims: str) -> None:
        claim_ids = [bench.site.send(claim) for claim in claims]
        for claim_id in claim_ids:
            bench.site.wait_for_verdict(claim_id)

    watch.median(_ONE_CHECK, API, check, bench.new_claims(REPEATS))
    watch.once(_MANY_CHECKS, API, partial(check, *bench.new_claims(MANY_CLAIMS)))


def _check_on_the_dashboard(bench: Bench, watch: Stopwatch) -> None:
    site = bench.site
    with browser_page() as page:

        def check(claim: str) -> None:
            page.goto(f"{site.address}/claims")
            page.get_by_label("A claim to check").fill(claim)
            page.keyboard.press("Enter")
            page.wait_for_url(f"{site.address}/claims/*")
            page.wait_for_selector("main:not(:has([data-progress])) .columns")

        watch.median(_ONE_CHECK, DASHBOARD, check, bench.new_claims(REPEATS))

    def check_ticked() -> None:
        site.post("/claims/extract/take", sentence=bench.new_claims(MANY_CLAIMS))
        listed = site.get("/api/claims?limit=500").json()["claims"]
        for claim in listed:
            if claim["status"] == "pending":
                site.wait_for_page(claim["claim_id"])
        site.get("/claims")

    watch.once(_MANY_CHECKS, DASHBOARD, check_ticked)


def checking(bench: Bench, watch: Stopwatch) -> None:
    _check_by_command(bench, watch)
    _check_in_python(bench, watch)
    _check_by_api(bench, watch)
    _check_on_the_dashboard(bench, watch)


def reading(bench: Bench, watch: Stopwatch) -> None:
    site, command, claim_ids = bench.site, bench.command, bench.claim_ids[:REPEATS]

    def query(sql: str) -> pl.DataFrame:
        return stancehouse.connect(command.workspace).sql(sql).pl()

    job = "read a verdict"
    one_each = [f"FROM claim_states WHERE claim_id = '{one}'" for one in claim_ids]
    watch.median(job, COMMAND, partial(command, "sql", "--json"), one_each)
    watch.median(job, PYTHON, query, one_each)
    watch.median(job, API, lambda one: site.get(f"/api/claims/{one}"), claim_ids)
    watch.median(job, DASHBOARD, lambda one: site.get(f"/claims/{one}"), claim_ids)

    job, listing = "list the verdicts", "SELECT claim_id, text, status, verdict FROM claim_states"
    watch.median(job, COMMAND, partial(command, "sql", "--json"), [listing] * REPEATS)
    watch.median(job, PYTHON, query, [listing] * REPEATS)
    watch.median(job, API, site.get, ["/api/claims?limit=500"] * REPEATS)
    watch.median(job, DASHBOARD, site.get, ["/claims"] * REPEATS)

    job = "SQL over all the evidence"
    tally = "SELECT stance, count(*), avg(probability) FROM evidence GROUP BY 1"
    watch.median(job, COMMAND, partial(command, "sql"), [tally] * REPEATS)
    watch.median(job, PYTHON, query, [tally] * REPEATS)

    def export_report(claim_id: str) -> None:
        command("export", "report", claim_id, bench.new_path(".html"))

    watch.median("get a report", COMMAND, export_report, claim_ids)
    watch.median(
        "get a report", DASHBOARD, lambda one: site.get(f"/claims/{one}/report"), claim_ids
    )


def editing(bench: Bench, watch: Stopwatch) -> None:
    site, reports = bench.site, bench.reports[:REPEATS]

    def rule(report: dict) -> None:
        document_id = report["evidence"][0]["document_id"]
        site.post(f"/claims/{report['claim_id']}/documents/{document_id}", stance="unrelated")

    def remove_origin(report: dict) -> None:
        site.post(f"/claims/{report['claim_id']}/origin", url=_ORIGIN, removed=True)

    def rate(report: dict) -> None:
        site.post(f"/claims/{report['claim_id']}/rate", rating="false")

    def dismiss_and_restore() -> None:
        for action in ("dismiss", "restore"):
            site.post("/claims/bulk", action=action, selected=bench.claim_ids)

    for report in reports:
        site.wait_for_page(site.send(report["original"], origin_url=_ORIGIN))
    watch.median("rule on a pair", DASHBOARD, rule, reports)
    watch.median("remove an origin", DASHBOARD, remove_origin, reports)
    for report in reports:
        site.wait_for_page(report["claim_id"])
    watch.median("rate a claim", DASHBOARD, rate, reports)
    watch.once(f"dismiss and restore {len(bench.reports)} claims", DASHBOARD, dismiss_and_restore)


def intake(bench: Bench, watch: Stopwatch) -> None:
    site, ingest, job = bench.site, partial(bench.command, "ingest"), "take in a claim"
    watch.median(job, COMMAND, ingest, map(bench.text_file, bench.new_claims(REPEATS)))
    sent = []
    watch.median(job, API, lambda claim: sent.append(site.send(claim)), bench.new_claims(REPEATS))
    site.wait_for_page(sent[-1])

    def submit(claim: str) -> None:
        sent.append(site.post("/claims", text=claim).url.rpartition("/")[2])

    watch.median(job, DASHBOARD, submit, bench.new_claims(REPEATS))
    site.wait_for_page(sent[-1])
    files = data_folder("claim-files")
    arabic = files / "fact-check-tools-arabic.json"
    watch.once("take in 400 Arabic fact-checks", COMMAND, partial(ingest, arabic))
    exports = sorted((files / "desk-exports").glob("*.csv"))
    watch.once(f"take in {len(exports)} desks' exports", COMMAND, partial(ingest, *exports))


def speeches(bench: Bench, watch: Stopwatch) -> None:
    """The command also stores what it finds. The dashboard shows it, for an editor to tick."""
    site, extract = bench.site, partial(bench.command, "ingest", "--extract")

    def paste(text: str) -> None:
        site.post("/claims/extract", text=text)

    job, articles = "find an article's claims", bench.articles.head(REPEATS).to_list()
    watch.median(job, COMMAND, extract, map(bench.text_file, articles))
    watch.median(job, DASHBOARD, paste, articles)
    speech = "\n".join(bench.articles.tail(SPEECH_ARTICLES))
    job = f"find the claims in {len(speech.split()):,} words"
    watch.once(job, COMMAND, partial(extract, bench.text_file(speech)))
    watch.once(job, DASHBOARD, partial(paste, speech))


def documents(bench: Bench, watch: Stopwatch) -> None:
    add, claim_id = partial(bench.command, "archive", "add"), bench.claim_ids[-1]
    watch.median("add a document", COMMAND, add, map(bench.text_file, bench.articles[:REPEATS]))

    def attach(text: str) -> None:
        bench.site.post(f"/claims/{claim_id}/attach", text=text)
        bench.site.wait_for_page(claim_id)

    watch.median("attach a document, and check", DASHBOARD, attach, bench.articles[-REPEATS:])
    table = bench.table(bench.articles.to_frame("text"))
    watch.once(f"add {bench.articles.len():,} articles", COMMAND, partial(add, table))


def keeping(bench: Bench, watch: Stopwatch) -> None:
    command, _ = bench.command, bench.reports
    for suffix in (".csv", ".xlsx"):
        export = partial(command, "export", "table", "evidence", bench.new_path(suffix))
        watch.once(f"export the evidence as {suffix}", COMMAND, export)
    export = partial(command, "export", "claimreview", bench.new_path(".json"))
    watch.once("export ClaimReview", COMMAND, export)
    back_up = partial(command, "backup", bench.new_path())
    watch.once("back up", COMMAND, back_up)
    watch.once("back up again", COMMAND, back_up)


def learning(bench: Bench, watch: Stopwatch) -> None:
    command = bench.command
    labels = read_corpus(data_folder("ans") / "dev.csv", "ans").head(LABELS)
    table = bench.table(labels.select("claim", "document", "stance"))
    watch.once(f"add {LABELS} labels", COMMAND, partial(command, "corpus", "add", "ans", table))
    evaluate = partial(command, "evaluate", "--corpus", "ans", "--model", bench.model)
    watch.once("evaluate on them, as is", COMMAND, partial(evaluate, "--as-is"))
    watch.once("evaluate on them, in five folds", COMMAND, evaluate)
    watch.once("train on them", COMMAND, partial(command, "train", "--model", bench.model))


# In this order, no section times the work that an earlier one has left waiting.
SECTIONS: dict[str, Callable[[Bench, Stopwatch], None]] = {
    section.__name__: section
    for section in (
        judging,
        checking,
        reading,
        editing,
        intake,
        speeches,
        documents,
        keeping,
        learning,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"Default: all of {', '.join(SECTIONS)}.")
    parser.add_argument("--model", default="accurate", choices=("accurate", "fast"))
    options, watch = parser.parse_args(), Stopwatch()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"there is no section {unknown.pop()}. Choose from {', '.join(SECTIONS)}.")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        fresh_cache(Path(scratch))
        bench = Bench(Path(scratch), options.model, stack)
        for name, section in SECTIONS.items():
            if name in options.sections or not options.sections:
                section(bench, watch)
    print(watch)


if __name__ == "__main__":
    main()
