"""The tests need the installed package, and the `arcwise` command on PATH to compare it with."""

import subprocess
from pathlib import Path

import arcwise
import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "treebanks/sample.conllu"
ENTITIES = ROOT / "treebanks/entities.txt"


def command(*arguments: str | Path, stdin: str = "") -> str:
    done = subprocess.run(
        ["arcwise", *arguments], input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True
    )
    return done.stdout


@pytest.fixture(scope="session")
def parser() -> arcwise.Parser:
    return arcwise.load()


@pytest.fixture(scope="session")
def segmenter() -> arcwise.Tagger:
    return arcwise.train_segmenter(ENTITIES)
