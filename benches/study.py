#!/usr/bin/env python3
"""Set structured prediction beside local prediction, for docs/structured-vs-local.md.

    cargo build --release && pip install matplotlib
    python benches/study.py --data DATA

It prints the page's tables and draws its learning curves, in under an hour of one core. Each seed
draws its own training sentences. Results are kept in --work, so it can be stopped and started again.
"""

import argparse
import itertools
import json
import os
import random
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness import ROOT, Rows, as_columns, blocks, call, conllu_rows, table

SEEDS = (0, 1, 2)
# Latin has about this many training words, so all the tasks of the tables get as many.
WORDS = 16_000
NEURAL_EPOCHS = {1_000: 60, 4_000: 35, WORDS: 20}


@dataclass(frozen=True)
class Task:
    name: str
    # What `arcwise train` makes of it, and the key of its score in `arcwise compare --json`.
    sort: str
    measure: str
    # Its files under --data, with {} for train or test, and the columns that are used.
    files: str
    columns: tuple[int, ...] = tuple(range(9))


EWT = "UD_English-EWT/en_ewt-ud-{}.conllu"
ENGLISH = Task("English", "parser", "las", EWT)
LATIN = Task("Latin", "parser", "las", "UD_Latin-Perseus/la_perseus-ud-{}.conllu")
UPOS = Task("English UPOS", "tagger", "accuracy", EWT, (1, 3))
CHUNKS = Task("English chunks", "segmenter", "f1", "spans/conll2000/{}.txt", (0, 2))
ENTITIES = Task("Danish entities", "segmenter", "f1", "spans/uner_da/{}.iob2", (1, 2))


@dataclass(frozen=True)
class Model:
    task: Task
    # The decoder that a parser is trained through, or a tagger's kind.
    structure: str
    scorer: str = "linear"
    loss: str = "likelihood"
    words: int = WORDS

    def options(self) -> list[str]:
        if self.task.sort != "parser":
            return ["--kind", self.structure]
        epochs = ["--epochs", str(NEURAL_EPOCHS[self.words])] if self.scorer == "neural" else []
        return ["--decoder", self.structure, "--scorer", self.scorer, "--loss", self.loss, *epochs]


DECODERS = ("local", "eisner", "mst")
# The other losses are tried with the linear scorer alone, which keeps the study short.
TRAININGS = [("linear", decoder, "likelihood") for decoder in DECODERS]
TRAININGS += [("linear", "mst", "perceptron"), ("linear", "mst", "hinge")]
TRAININGS += [("neural", decoder, "likelihood") for decoder in DECODERS]
PARSERS = [
    Model(task, decoder, scorer, loss)
    for task, (scorer, decoder, loss) in itertools.product((ENGLISH, LATIN), TRAININGS)
]
KINDS = ("local", "autoregressive", "hmm", "crf")
SEQUENCES = (UPOS, CHUNKS, ENTITIES)
SIZES = (1_000, 4_000, WORDS, 64_000)
# Each curve's title, its structured model, and the sizes that it is trained on.
CURVES = {
    "Linear parser, LAS": (Model(ENGLISH, "mst"), SIZES),
    "Neural parser, LAS": (Model(ENGLISH, "mst", "neural"), SIZES[:3]),
    "UPOS, accuracy": (Model(UPOS, "crf"), SIZES),
    "Chunks, F1": (Model(CHUNKS, "crf"), SIZES),
}


def curve(title: str) -> Iterator[tuple[Model, Model]]:
    """The local and the structured model at each size."""
    model, sizes = CURVES[title]
    for words in sizes:
        yield replace(model, structure="local", words=words), replace(model, words=words)


def sentences(task: Task, path: Path) -> list[Rows]:
    """A file's words and labels. Without comments and MISC, no tokenizer is trained."""

    def rows(block: str) -> Rows:
        is_numbered = path.suffix != ".txt"
        full = conllu_rows(block) if is_numbered else [line.split() for line in block.split("\n")]
        misc = ["_"] if task.sort == "parser" else []
        return [[row[column] for column in task.columns] + misc for row in full]

    return [found for block in blocks(path.read_text(encoding="utf-8")) if (found := rows(block))]


@dataclass(frozen=True)
class Study:
    data: Path
    binary: Path
    work: Path

    def rows(self, model: Model, seed: int) -> list[dict[str, Any]]:
        """The rows of `compare` on the test set, with the model's own decoder first."""
        task = model.task
        name = (task.name, model.structure, model.scorer, model.loss, model.words, seed)
        result = self.work / f"{'-'.join(map(str, name))}.json"
        if not result.exists():
            result.write_text(self.run(model, seed), encoding="utf-8")
        return list(json.loads(result.read_text(encoding="utf-8"))["rows"])

    def run(self, model: Model, seed: int) -> str:
        task = model.task
        train, test = (sentences(task, self.data / task.files.format(s)) for s in ("train", "test"))
        random.Random(seed).shuffle(train)
        train = train[: sum(end <= model.words for end in itertools.accumulate(map(len, train)))]
        with tempfile.TemporaryDirectory() as folder:
            suffix = ".conllu" if task.sort == "parser" else ".txt"
            source, gold = Path(folder, f"train{suffix}"), Path(folder, f"test{suffix}")
            source.write_text(as_columns(train), encoding="utf-8")
            gold.write_text(as_columns(test), encoding="utf-8")
            trained, common = Path(folder, "trained.model"), ("--threads", 1, "--seed", seed)
            call(self.binary, "train", task.sort, source, *model.options(), *common, "-o", trained)
            return call(self.binary, "compare", gold, "--model", trained, "--json", *common)

    def scores(self, model: Model, decoder: str | None = None, key: str = "") -> list[float]:
        """A score for each seed. A parser's default decoder is the one that it trained through."""
        wanted = decoder or (model.structure if model.task.sort == "parser" else None)
        rows = (
            next(row for row in self.rows(model, seed) if wanted in (None, row["decoder"]))
            for seed in SEEDS
        )
        return [row[key or model.task.measure] for row in rows]

    def gains(self, local: Model, structured: Model) -> list[float]:
        """The structured model's lead over the local one that had the same sentences."""
        return [b - a for a, b in zip(self.scores(local), self.scores(structured), strict=True)]


def spread(values: Sequence[float], sign: str = "") -> str:
    return f"{statistics.mean(values):{sign}.1f} ±{statistics.stdev(values):.1f}"


def print_tables(study: Study) -> None:
    def parser(model: Model) -> Sequence[object]:
        local, eisner, mst = (spread(study.scores(model, decoder)) for decoder in DECODERS)
        trees = f"{statistics.mean(study.scores(model, 'local', 'trees')):.0f}%"
        gain = spread(study.gains(replace(model, structure="local", loss="likelihood"), model), "+")
        name = f"{model.task.name}, {model.scorer}"
        own = None if model.structure == "local" else gain
        return name, f"`{model.structure}`, {model.loss}", local, trees, eisner, mst, own

    def tagger(task: Task) -> Sequence[object]:
        gain = spread(study.gains(Model(task, "local"), Model(task, "crf")), "+")
        return task.name, *(spread(study.scores(Model(task, kind))) for kind in KINDS), gain

    decoded = ("By `local`", "Trees", "By `eisner`", "By `mst`")
    table("Trees", ("Data and scorer", "Trained through", *decoded, "Gain"), map(parser, PARSERS))
    table("Sequences", ("Task", *KINDS, "Gain of the CRF"), map(tagger, SEQUENCES))


def draw(study: Study, path: Path) -> None:
    """A column for each curve: the two models' scores above, and their difference below."""
    import matplotlib.pyplot as plt

    def line(axes: Any, sizes: Sequence[int], values: list[list[float]], **style: str) -> None:
        axes.plot(sizes, list(map(statistics.mean, values)), marker="o", markersize=3, **style)
        low, high = list(map(min, values)), list(map(max, values))
        axes.fill_between(sizes, low, high, color=style["color"], alpha=0.2, linewidth=0)
        axes.set_xscale("log")
        axes.set_xticks(SIZES, [f"{size // 1000}k" for size in SIZES])
        axes.minorticks_off()

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "study", "font.size": 9})
    figure, (above, below) = plt.subplots(2, 4, figsize=(9, 4.4), sharex=True, layout="constrained")
    for title, scores, gains in zip(CURVES, above, below, strict=True):
        pairs, sizes = list(curve(title)), CURVES[title][1]
        for side, (label, colour) in enumerate((("local", "#d55e00"), ("structured", "#0072b2"))):
            line(scores, sizes, [study.scores(p[side]) for p in pairs], label=label, color=colour)
        line(gains, sizes, [study.gains(*pair) for pair in pairs], color="#262b33")
        gains.axhline(0, color="#999999", linewidth=0.5)
        gains.sharey(below[0])
        scores.set_title(title)
    above[0].legend()
    above[0].set_ylabel("Test score")
    below[0].set_ylabel("Gain of structure")
    figure.supxlabel("Training words; bands span the three seeds", fontsize=9)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, data = parser.add_argument, os.environ.get("ARCWISE_DATA")
    add("--data", type=Path, default=data, required=not data, help="default: ARCWISE_DATA")
    add("--binary", type=Path, default=ROOT / "target/release/arcwise", help="the arcwise command")
    add("--work", type=Path, default=ROOT / "target/study", help="the folder for the results")
    add("--plot", type=Path, default=ROOT / "docs/curves.svg", help="the picture to write")
    add("--jobs", type=int, default=os.cpu_count(), help="trainings at a time")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    study = Study(options.data, options.binary, options.work)

    taggers = [Model(task, kind) for task in SEQUENCES for kind in KINDS]
    curves = [model for title in CURVES for pair in curve(title) for model in pair]
    runs = itertools.product(dict.fromkeys(taggers + curves + PARSERS), SEEDS)
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda run: study.rows(*run), runs))
    print_tables(study)
    draw(study, options.plot)


if __name__ == "__main__":
    main()
