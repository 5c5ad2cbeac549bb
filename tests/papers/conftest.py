"""The real WordNet, parser and VADER, with word lists of our own."""

import os

import pytest

from stancehouse.errors import ModelUnavailableError
from stancehouse.papers.toolkit import Toolkit
from stancehouse.settings import EncoderSettings, PaperSettings

LEXICONS = {
    "recasens/npov_lexicon.txt": "regime\noutrageous\n",
    "recasens/hedges_hyland2005.txt": "# Hedges\n\nallegedly\nmay\n",
    "recasens/report_verbs.txt": "say\n",
    "ppdb/ppdb_synonyms.txt": "buy purchase\nharbour port\n",
    "ppdb/ppdb_antonyms.txt": "buy sell \n",
    "ppdb/wordnet_antonyms.txt": "open close\n",
}


@pytest.fixture(scope="session")
def lexicons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicons")
    for name, content in LEXICONS.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    return folder


@pytest.fixture(scope="session")
def kit(lexicons):
    kit = Toolkit(PaperSettings(lexicons=lexicons), EncoderSettings())
    try:
        _ = kit.wordnet, kit.parser, kit.sentiment, kit.xgboost
    except ModelUnavailableError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    return kit
