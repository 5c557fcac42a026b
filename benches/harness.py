"""What the sections of peers.py share: timing, tables, inputs and loaded peers."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

# The peers read these when they are imported, which is why they are imported late.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

ROOT = Path(__file__).resolve().parent.parent
# A test set takes a tenth of a second, so it is also run this many times over in one file.
COPIES = 8
# No measurement is repeated once it has taken this many seconds.
PATIENCE = 3.0
SHORT_SENTENCE = "I saw her duck."
# A child's peak memory starts from its parent's, so a small parent stands between.
PEAK_MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak / 1e6 * (1 if sys.platform == "darwin" else 1024))"""

Rows = list[list[str]]
Words = list[str]
Argument = str | int | Path


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|---{'|--:' * (len(headings) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.2f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def ratio(more: float | None, less: float | None) -> str | None:
    return f"{more / less:.2f}x" if more and less else None


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def call(*command: Argument) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))}\n{done.stderr}")
    return done.stdout


def blocks(text: str) -> list[str]:
    return [block.strip("\n") for block in re.split(r"\n\s*\n", text) if block.strip()]


def conllu_rows(block: str) -> Rows:
    return [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]


def as_conllu(sentences: Iterable[Words]) -> str:
    def block(words: Words) -> str:
        return "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1))

    return "".join(block(words) + "\n" for words in sentences)


def as_columns(sentences: Iterable[Rows]) -> str:
    return "".join("".join("\t".join(row) + "\n" for row in rows) + "\n" for rows in sentences)


class Bench:
    """The settings of a run, and the inputs and peers that its sections share."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.output = folder / "output"

    def best(self, work: Callable[[], object], runs: int = 1) -> float:
        """The fewest seconds that some work takes. Very short work asks for more runs."""
        times = [timed(work)]
        while len(times) < runs * self.options.repeat and sum(times) < PATIENCE:
            times.append(timed(work))
        return min(times)

    def arcwise(self, *arguments: Argument) -> str:
        return call(self.options.binary, *arguments)

    def seconds(self, *arguments: Argument, threads: int = 1, runs: int = 1) -> float:
        """The time of a command that writes `self.output`."""
        command = (*arguments, "--threads", threads, "-o", self.output)
        return self.best(partial(self.arcwise, *command), runs)

    def train(self, *arguments: Argument) -> tuple[Path, float, float]:
        """A new model, with the seconds and megabytes that it took on all cores."""
        model = self.folder / "trained.model"
        return model, *self.footprint("train", *arguments, "-o", model)

    def footprint(self, *arguments: Argument) -> tuple[float, float]:
        start = time.perf_counter()
        peak = call(sys.executable, "-Sc", PEAK_MEMORY, self.options.binary, *arguments)
        return time.perf_counter() - start, float(peak.split()[-1])

    def scores(self, gold: Path, *metrics: str) -> list[float]:
        """The F1 of `self.output` in each metric."""
        report = json.loads(self.arcwise("eval", gold, self.output, "--json"))
        return [report[metric]["f1"] for metric in metrics]

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def copies(self, path: Path) -> Path:
        return self.write(f"copies-{path.name}", (path.read_text(encoding="utf-8") + "\n") * COPIES)

    def read(self, path: Path) -> list[str]:
        return blocks(path.read_text(encoding="utf-8"))[: self.options.limit]

    def split(self, treebank: str, name: str) -> Path | None:
        """A treebank's train, dev or test file, cut to --limit."""
        for path in (self.options.data / treebank).glob(f"*-ud-{name}.conllu"):
            return self.write(path.name, "\n\n".join(self.read(path)) + "\n\n")
        return None

    def needed(self, treebank: str, name: str) -> Path:
        if path := self.split(treebank, name):
            return path
        raise FileNotFoundError(f"no {name} file in {self.options.data / treebank}")

    def words_of(self, gold: Path) -> list[Words]:
        return [[row[1] for row in conllu_rows(block)] for block in self.read(gold)]

    def blanked(self, gold: Path) -> Path:
        """The same file with nothing but its ids, forms and comments."""
        text = re.sub(r"(?m)^\d+\.\d+\t.*\n", "", gold.read_text(encoding="utf-8"))
        text = re.sub(r"(?m)^([\d-]+\t[^\t]+)\t.*$", r"\1" + "\t_" * 8, text)
        return self.write(f"bare-{gold.name}", text)

    @cached_property
    def gold(self) -> Path:
        return self.needed("UD_English-EWT", "test")

    @cached_property
    def bare(self) -> Path:
        return self.blanked(self.gold)

    @cached_property
    def sentences(self) -> list[Words]:
        return self.words_of(self.gold)

    @cached_property
    def words(self) -> int:
        return sum(map(len, self.sentences))

    @cached_property
    def raw(self) -> Path:
        if self.options.limit is None:
            return Path(self.options.data, "UD_English-EWT", "en_ewt-ud-test.txt")
        texts = re.findall(r"(?m)^# text = (.*)$", self.gold.read_text(encoding="utf-8"))
        return self.write("raw.txt", "\n\n".join(texts) + "\n")

    @cached_property
    def news(self) -> list[Words]:
        """Text that no shipped model has seen: the Wall Street Journal of CoNLL-2000."""
        sentences = self.read(self.options.data / "spans/conll2000/train.txt")
        return [[line.split()[0] for line in block.split("\n")] for block in sentences]

    @cached_property
    def spacy(self) -> Any:
        import spacy

        return spacy.load(self.options.spacy, exclude=["ner"])

    def load_udpipe(self, path: Path) -> Any:
        from ufal import udpipe

        if (model := udpipe.Model.load(str(path))) is None:
            raise RuntimeError(f"UDPipe cannot load {path}")
        return model

    def udpipe_seconds(self, path: Path, source: Path) -> float:
        """The time that a UDPipe model takes to tag and parse. It writes `self.output`."""
        from ufal import udpipe

        model, text = self.load_udpipe(path), source.read_text(encoding="utf-8")
        reader = "tokenize" if source.suffix == ".txt" else "conllu"
        pipeline, outputs = udpipe.Pipeline(model, reader, "", "", "conllu"), []
        seconds = self.best(lambda: outputs.append(pipeline.process(text)))
        self.output.write_text(outputs[0], encoding="utf-8")
        return seconds

    def spacy_seconds(self, source: Path) -> float:
        """The time that spaCy takes for the paragraphs of a text, or the words of CoNLL-U."""
        from spacy.tokens import Doc

        nlp, is_text = self.spacy, source.suffix == ".txt"
        paragraphs = [" ".join(block.split()) for block in blocks(source.read_text("utf-8"))]
        sentences = [] if is_text else self.words_of(source)

        def work() -> object:
            docs = (Doc(nlp.vocab, words=words) for words in sentences)
            return list(nlp.pipe(paragraphs if is_text else docs, batch_size=256))

        return self.best(work)
