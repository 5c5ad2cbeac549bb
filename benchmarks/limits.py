"""Gives commands input past each stated limit, with their memory and time capped. Linux only."""

import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import polars as pl
import xlsxwriter
from commands import command_line, standing_server

from stancehouse import limits

GIGABYTES, SECONDS = 3, 30


def cases(folder: Path) -> dict[str, tuple[list[object], str]]:
    """By name, a command and what its message must say."""

    def file(name: str, content: str = "") -> Path:
        (folder / name).write_text(content)
        return folder / name

    with (large := file("large.csv")).open("wb") as sparse:
        sparse.truncate(100 * limits.FILE_BYTES)
    with (
        zipfile.ZipFile(
            bomb := folder / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as packed,
        packed.open("xl/sharedStrings.xml", "w") as member,
    ):
        for _ in range(limits.UNPACKED_BYTES // 2**20 + 1):
            member.write(b" " * 2**20)
    with xlsxwriter.Workbook(far := folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "claim")
        sheet.write("XFD1048576", "stray")
    repeated = pl.Series("claim", ["word " * 20_000]).gather([0] * 200_000)
    repeated.to_frame().write_parquet(repeats := folder / "repeats.parquet")
    claim, document = "a " * limits.CLAIM_CHARACTERS, "a " * 20 * limits.DOCUMENT_CHARACTERS
    pair = json.dumps({"claim": "a", "document": document})
    return {
        "a file of 50 GB": (["ingest", large], "MB"),
        "a device without end": (["predict", "/dev/zero"], "MB"),
        "a spreadsheet that unpacks to 1 GB": (["ingest", bomb], "unpacks"),
        "a spreadsheet with a cell in its far corner": (["ingest", far], "Cell limit"),
        "Parquet that repeats 20 GB": (["ingest", repeats], "unpacks"),
        "a long claim": (
            ["predict", file("claim.csv", f"claim,document\n{claim},a")],
            "characters",
        ),
        "a document of 40 MB": (["predict", file("pair.json", pair)], "characters"),
        "JSON nested 101 deep": (["ingest", file("a.json", "[" * 101 + "]" * 101)], "nested"),
        "JSON nested a million deep": (["ingest", file("b.json", "[" * 10**6)], "nested"),
    }


def capped() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (GIGABYTES * 2**30,) * 2)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, standing_server(folder := Path(scratch)):
        for name, (arguments, wanted) in cases(folder).items():
            start, line = time.monotonic(), command_line(folder / "workspace", *arguments)
            ended = subprocess.run(
                line, capture_output=True, text=True, timeout=SECONDS, preexec_fn=capped
            )
            print(
                f"{name}: {time.monotonic() - start:.1f} s. {ended.stderr.strip()[-300:]}",
                flush=True,
            )
            if ended.returncode != 1 or wanted not in ended.stderr or "Traceback" in ended.stderr:
                sys.exit("That is no clear refusal.")


if __name__ == "__main__":
    main()
