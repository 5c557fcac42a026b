#!/usr/bin/env python3
"""Measure arcwise beside its peers, and print the comparison as Markdown.

    cargo build --release && pip install ./python -r benches/requirements.txt
    python benches/peers.py --data DATA --spacy en_core_web_sm --udpipe ewt.udpipe [SECTION...]

Each time is the best of a few runs, on one thread unless it says otherwise. A peer is timed with
its model loaded and its input in memory; the arcwise command, from process start to exit.
"""

import argparse
import importlib.metadata
import importlib.util
import itertools
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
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
        from spacy.tokens import Doc

        nlp = self.spacy
        paragraphs = [" ".join(block.split()) for block in blocks(self.raw.read_text("utf-8"))]

        def work() -> object:
            docs = (Doc(nlp.vocab, words=words) for words in self.sentences)
            return list(nlp.pipe(paragraphs if source == self.raw else docs, batch_size=256))

        return self.best(work)


def parse_rows(
    bench: Bench, source: Path, metrics: Sequence[str], runs: dict[str, Sequence[Argument]]
) -> Iterator[Sequence[object]]:
    """The accuracy and speed of the peers, and of arcwise with each list of arguments."""
    unscored, peers = [None] * len(metrics), []
    if bench.options.udpipe:
        peers.append(bench.udpipe_seconds(bench.options.udpipe, source))
        scores = bench.scores(bench.gold, *metrics)
        yield "UDPipe 1", *scores, bench.words / peers[-1], None, None, None
    if bench.options.spacy:
        peers.append(bench.spacy_seconds(source))
        yield "spaCy", *unscored, bench.words / peers[-1], None, None, None
    peer = min(peers, default=None)
    for name, arguments in runs.items():
        once = bench.seconds("parse", source, *arguments)
        scored = unscored if "--k-best" in arguments else bench.scores(bench.gold, *metrics)
        each = None
        if once < 1:  # In a longer run, the start-up no longer shows.
            each = bench.seconds("parse", bench.copies(source), *arguments) / COPIES
        speed = bench.words / each if each else None
        yield name, *scored, bench.words / once, ratio(peer, once), speed, ratio(peer, each)


def decoders_of(bench: Bench, *model: Argument) -> list[str]:
    return list(json.loads(bench.arcwise("info", *model, "--json"))["decoders"])


SPEEDS = ("Words/s", "To the faster peer", f"Words/s, {COPIES} copies", "To the faster peer")


def parse(bench: Bench) -> None:
    """every decoder and option on gold tokens, beside UDPipe and spaCy"""
    decoders = decoders_of(bench)
    flags = [f"--decoder {decoder}" for decoder in decoders]
    flags += ["--confidence", "--mbr", "--k-best 5"]
    flags += ["--decoder arc-hybrid --beam 8"] if "arc-hybrid" in decoders else []
    runs: dict[str, Sequence[Argument]] = {f"`{flag}`": flag.split() for flag in flags}
    runs |= {model.name: ["--model", model] for model in bench.options.model}
    metrics = ("UPOS", "Lemmas", "UAS", "LAS")
    rows = parse_rows(bench, bench.bare, metrics, runs)
    table("EWT test, gold tokens, file to file", ("Parser", *metrics, *SPEEDS), rows)


def text(bench: Bench) -> None:
    """raw text, beside UDPipe and spaCy"""
    metrics = ("Tokens", "Words", "Sentences", "UPOS", "Lemmas", "LAS")
    rows = parse_rows(bench, bench.raw, metrics, {"arcwise": []})
    table("EWT test, raw text, file to file", ("Parser", *metrics, *SPEEDS), rows)


def python(bench: Bench) -> None:
    """the Python package, beside the command and spaCy"""
    import arcwise

    parser, many = arcwise.load(), bench.sentences * COPIES
    paragraphs = blocks(bench.raw.read_text(encoding="utf-8")) * COPIES

    def batches() -> Iterator[Sequence[object]]:
        kinds: list[tuple[str, Sequence[str | Words], Path]]
        kinds = [("Word lists", many, bench.bare), ("Texts", paragraphs, bench.raw)]
        for (name, inputs, source), threads in itertools.product(kinds, (1, 2)):
            ours = bench.best(partial(parser.parse_many, inputs, threads=threads))
            command = bench.seconds("parse", bench.copies(source), threads=threads)
            words = bench.words * COPIES
            yield name, threads, words / ours, words / command, ratio(command, ours)

    headings = ("Input", "Threads", "`parse_many`, words/s", "Command, words/s", "Ratio")
    table(f"Python, {COPIES} copies of EWT test", headings, batches())

    def latency(work: Callable[[str], object]) -> float:
        return 1e6 * bench.best(lambda: [work(SHORT_SENTENCE) for _ in range(200)]) / 200

    ours, spacy = latency(parser.parse), latency(bench.spacy) if bench.options.spacy else None
    row = (SHORT_SENTENCE, ours, spacy, ratio(spacy, ours))
    table("Python, one sentence", ("Text", "arcwise, µs", "spaCy, µs", "Ratio"), [row])


def tools(bench: Bench) -> None:
    """start-up, eval, compare and drawing"""
    parsed, short = bench.folder / "parsed.conllu", bench.write("short.txt", SHORT_SENTENCE)
    bench.arcwise("parse", bench.bare, "-o", parsed)

    def row(name: str, *command: Argument, peer: float | None = None) -> Sequence[object]:
        ours = bench.best(partial(bench.arcwise, *command), runs=5)
        return name, 1e3 * ours, peer and 1e3 * peer, ratio(peer, ours)

    def rows() -> Iterator[Sequence[object]]:
        udpipe = bench.options.udpipe
        loading = bench.best(partial(bench.load_udpipe, udpipe)) if udpipe else None
        yield row("Start to first result; UDPipe loading its model", "parse", short, peer=loading)
        udeval = shutil.which("udeval", path=Path(sys.executable).parent) or "udeval"
        official = bench.best(partial(call, udeval, bench.gold, parsed))
        yield row("`eval`; `udeval`", "eval", bench.gold, parsed, peer=official)
        yield row("`compare --html`, all cores", "compare", bench.gold, "--html", bench.output)
        for form in ("terminal", "svg", "html", "tikz", "dot"):
            yield row(f"`show --to {form}`", "show", parsed, "--to", form, "-o", bench.output)

    title = f"Other commands, on the {len(bench.sentences):,} sentences of EWT test"
    table(title, ("Task; peer", "arcwise, ms", "Peer, ms", "Ratio"), rows())


def scale(bench: Bench) -> None:
    """five million words: threads and memory"""
    words = sum(map(len, bench.news))
    copies = 1 if bench.options.limit else -(-5_000_000 // words)
    conllu = bench.write("large.conllu", as_conllu(bench.news) * copies)
    lines = "".join(" ".join(sentence) + "\n" for sentence in bench.news)
    raw = bench.write("large.txt", lines * copies)

    def rows() -> Iterator[Sequence[object]]:
        alone = {}
        for name, source, threads in (
            ("CoNLL-U", conllu, 1),
            ("CoNLL-U", conllu, 2),
            ("Text", raw, 2),
        ):
            seconds, peak = bench.footprint(
                "parse", source, "--threads", threads, "-o", bench.output
            )
            if threads == 1:
                alone[name] = seconds
            yield name, threads, words * copies / seconds, ratio(alone.get(name), seconds), peak

    headings = ("Input", "Threads", "Words/s", "To one thread", "Peak MB")
    table(f"{words * copies:,} words of news, file to file, one run", headings, rows())


def lengths(bench: Bench) -> None:
    """sentences of 5 to 1,900 words"""
    decoders, words = decoders_of(bench), list(itertools.chain(*bench.news))[:10_000]

    def row(length: int) -> Sequence[object]:
        count = min(len(words), length if length > 1000 else 1000 * length)
        sentences = [words[start : start + length] for start in range(0, count, length)]
        source = bench.write("length.conllu", as_conllu(sentences))
        times = [bench.seconds("parse", source, "--decoder", decoder) for decoder in decoders]
        return length, len(sentences), *(count / seconds for seconds in times)

    rows = map(row, (5, 25, 100, 400, 1000, 1900))
    table("Words/s by sentence length", ("Words", "Sentences", *decoders), rows)


def decoders(bench: Bench) -> None:
    """the decoders on random scores, beside ufal.chu_liu_edmonds and pytorch-struct"""
    import arcwise
    import numpy
    from ufal.chu_liu_edmonds import chu_liu_edmonds

    native: dict[str, float] = {}
    if bench.options.cargo:
        command = ("cargo", "bench", "--manifest-path", ROOT / "Cargo.toml", "--bench", "decoders")
        report = call(*command, "--", "(mst|eisner)/best", "--output-format", "bencher")
        for name, nanoseconds in re.findall(r"test (\S+) \.\.\. [^:]*bench: +([\d,.]+) ns", report):
            native[name] = float(nanoseconds.replace(",", "")) / 1e3

    def ufal(matrices: Any) -> float:
        singles = list(matrices)
        return bench.best(lambda: [chu_liu_edmonds(matrix) for matrix in singles], runs=2)

    def torch_struct(matrices: Any) -> float | None:
        if importlib.util.find_spec("torch_struct") is None:
            return None
        import torch
        from torch_struct import DependencyCRF

        batch = torch.tensor(matrices[:, 1:, 1:], dtype=torch.float32, requires_grad=True)
        return bench.best(lambda: DependencyCRF(batch * 1, multiroot=False).argmax)

    def row(decoder: Any, words: int, peer: Callable[[Any], float | None]) -> Sequence[object]:
        count = min(6400 // words, bench.options.limit or 6400)
        matrices = numpy.random.default_rng(0).random((count, words + 1, words + 1))
        singles = list(matrices.astype(numpy.float32))
        ours = bench.best(lambda: [arcwise.ArcScores(m).best(decoder) for m in singles], runs=2)
        theirs, rust = peer(matrices), native.get(f"{decoder}/best/{words}")
        ours, theirs = 1e6 * ours / count, theirs and 1e6 * theirs / count
        return words, theirs, ours, ratio(theirs, ours), rust, ratio(theirs, rust)

    ours = ("From Python", "Ratio", "From Rust", "Ratio")
    rows = (row("mst", words, ufal) for words in (10, 25, 50, 100, 400))
    table("Chu-Liu-Edmonds, µs a sentence", ("Words", "`ufal.chu_liu_edmonds`", *ours), rows)
    rows = (row("eisner", words, torch_struct) for words in (10, 25, 50, 100))
    table("Eisner, µs a sentence", ("Words", "pytorch-struct, batched", *ours), rows)


def crfsuite_features(rows: Rows) -> list[list[str]]:
    """The usual templates: windows of words and shapes, affixes, and n-grams of any tag column."""
    columns = {
        "word": [row[0].lower() for row in rows],
        "shape": [str((row[0].istitle(), row[0].isupper(), row[0].isdigit())) for row in rows],
    }
    # A column, how far its window reaches, and the width of its n-grams.
    templates = [("word", 2, 1), ("word", 1, 2), ("shape", 1, 1)]
    if len(rows[0]) > 2:
        columns["tag"] = [row[1] for row in rows]
        templates += [("tag", 2, width) for width in (1, 2, 3)]
    items = [["bias", f"<{w[:3]}", f">{w[-2:]}", f">>{w[-3:]}"] for w in columns["word"]]
    for name, reach, width in templates:
        padded = ["^"] * reach + columns[name] + ["$"] * reach
        grams = ["|".join(padded[at : at + width]) for at in range(len(padded) - width + 1)]
        for shift in range(2 * reach + 2 - width):
            for item, gram in zip(items, grams[shift:], strict=False):
                item.append(f"{name}{width}{shift}={gram}")
    return items


def crfsuite(bench: Bench, train: list[Rows], test: list[Rows]) -> tuple[float, float]:
    """The seconds to train, and to tag from ready features. It writes `bench.output`."""
    import pycrfsuite

    model, trainer = str(bench.folder / "crfsuite.model"), pycrfsuite.Trainer(verbose=False)
    trainer.set_params({"c1": 0.05, "c2": 0.05, "max_iterations": 100})
    trainer.set("feature.possible_transitions", True)
    for rows in train:
        trainer.append(crfsuite_features(rows), [row[-1] for row in rows])
    training = timed(partial(trainer.train, model))
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    items = [pycrfsuite.ItemSequence(crfsuite_features(rows)) for rows in test]
    labelled = (
        [[*row, label] for row, label in zip(rows, tagger.tag(item), strict=True)]
        for rows, item in zip(test, items, strict=True)
    )
    bench.output.write_text(as_columns(labelled), encoding="utf-8")
    return training, bench.best(lambda: [tagger.tag(item) for item in items])


# Each corpus's files, with {} for train, dev or test, and the columns that are used.
LABELLED = {
    "EWT UPOS": ("UD_English-EWT/en_ewt-ud-{}.conllu", (1, 3)),
    "CoNLL-2000 chunks": ("spans/conll2000/{}.txt", (0, 1, 2)),
    "Danish entities": ("spans/uner_da/{}.iob2", (1, 2)),
    "WNUT-17 entities": ("spans/wnut17/{}.txt", (0, 1)),
}


def tagger_rows(bench: Bench, corpus: str, flags: Sequence[str]) -> Iterator[Sequence[object]]:
    """CRFsuite, and arcwise trained with each of `flags`, on the same columns."""
    pattern, columns = LABELLED[corpus]
    data, files = {}, {}
    for name in ("train", "dev", "test"):
        path = bench.options.data / pattern.format(name)
        if name != "dev" or path.exists():
            cut = conllu_rows if columns[0] else lambda block: map(str.split, block.split("\n"))
            sentences = ([[row[c] for c in columns] for row in cut(b)] for b in bench.read(path))
            data[name] = [rows for rows in sentences if rows]
            files[name] = bench.write(f"{name}.txt", as_columns(data[name]))
    tags = corpus == "EWT UPOS"
    sort, verb, metric = (
        ("tagger", "tag", "Accuracy") if tags else ("segmenter", "segment", "Spans")
    )
    words, dev = sum(map(len, data["test"])), ("--dev", files["dev"]) if "dev" in files else ()

    peer_training, peer = crfsuite(bench, data["train"], data["test"])
    score = bench.scores(files["test"], metric)
    yield f"{corpus}: CRFsuite", *score, peer_training, None, None, words / peer, None
    for flag in flags:
        model, training, peak = bench.train(sort, files["train"], *dev, *flag.split())
        each = bench.seconds(verb, bench.copies(files["test"]), "--model", model) / COPIES
        bench.arcwise(verb, files["test"], "--model", model, "-o", bench.output)
        score = bench.scores(files["test"], metric)
        speeds = training, ratio(peer_training, training), peak, words / each, ratio(peer, each)
        yield f"{corpus}: `{flag}`", *score, *speeds


TAGGING = ("Model", "Accuracy or F1", "Training, s", "Ratio", "Peak MB", "Words/s", "Ratio")


def taggers(bench: Bench) -> None:
    """every kind of linear tagger and segmenter, trained beside CRFsuite"""
    kinds = [f"--kind {kind}" for kind in ("crf", "autoregressive", "local", "hmm")]
    rows = (tagger_rows(bench, name, kinds if "UPOS" in name else kinds[:1]) for name in LABELLED)
    title = f"Taggers: training on all cores; tagging {COPIES} copies of the test set, file to file"
    table(title, TAGGING, itertools.chain.from_iterable(rows))


def neural_taggers(bench: Bench) -> None:
    """the neural tagger and segmenters (long)"""
    rows = (tagger_rows(bench, name, ["--scorer neural"]) for name in LABELLED)
    table("Neural taggers", TAGGING, itertools.chain.from_iterable(rows))


TRAINING = ("Model", "Training, s", "Peak MB", "UPOS", "Lemmas", "UAS", "LAS", "Words/s")


def training(bench: Bench) -> None:
    """a parser with each scorer, for each --treebank (long)"""

    def row(treebank: str, flag: str) -> Sequence[object]:
        train, test = bench.needed(treebank, "train"), bench.needed(treebank, "test")
        dev = ("--dev", path) if (path := bench.split(treebank, "dev")) else ()
        model, seconds, peak = bench.train("parser", train, *dev, *flag.split())
        parsing = bench.seconds("parse", bench.blanked(test), "--model", model)
        speed = sum(map(len, bench.words_of(test))) / parsing
        return f"{treebank}: `{flag}`", seconds, peak, *bench.scores(test, *TRAINING[3:7]), speed

    flags = ("--scorer neural", "--scorer linear", "--scorer linear --decoder arc-hybrid --beam 8")
    rows = itertools.starmap(row, itertools.product(bench.options.treebank, flags))
    table("Training parsers on all cores; test sets with gold tokens", TRAINING, rows)


def udpipe_training(bench: Bench) -> None:
    """UDPipe's training for each --treebank (over an hour for EWT)"""
    from ufal import udpipe

    def load(path: Path | None) -> Any:
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(path.read_text(encoding="utf-8") if path else "")
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.append(sentence)
        return sentences

    def row(treebank: str) -> Sequence[object]:
        data = load(bench.needed(treebank, "train")), load(bench.split(treebank, "dev"))
        start, error = time.perf_counter(), udpipe.ProcessingError()
        weights = udpipe.Trainer.train("morphodita_parsito", *data, "epochs=30", "", "", error)
        seconds, test = time.perf_counter() - start, bench.needed(treebank, "test")
        if error.occurred():
            raise RuntimeError(error.message)
        model = bench.folder / "udpipe.model"
        model.write_bytes(weights)
        parsing = bench.udpipe_seconds(model, bench.blanked(test))
        if bench.options.keep_udpipe:
            shutil.copy(model, bench.options.keep_udpipe / f"{treebank}.udpipe")
        speed = sum(map(len, bench.words_of(test))) / parsing
        return treebank, seconds, None, *bench.scores(test, *TRAINING[3:7]), speed

    table("Training UDPipe 1", TRAINING, map(row, bench.options.treebank))


DEFAULT = (parse, text, python, tools, decoders, scale, lengths, taggers)
SECTIONS = {
    section.__name__.replace("_", "-"): section
    for section in (*DEFAULT, neural_taggers, training, udpipe_training)
}


def arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:16} {section.__doc__}" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"sections (by default, the first {len(DEFAULT)}):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add, many = parser.add_argument, partial(parser.add_argument, action="append")
    add("sections", nargs="*", metavar="SECTION")
    add("--data", type=Path, default=os.environ.get("ARCWISE_DATA"), help="default: ARCWISE_DATA")
    add("--binary", type=Path, default=ROOT / "target/release/arcwise", help="the arcwise command")
    add("--spacy", help="a spaCy pipeline's name or folder; without it, spaCy is left out")
    add("--udpipe", type=Path, help="a UDPipe 1 model for EWT; without it, UDPipe is left out")
    add(
        "--keep-udpipe", type=Path, metavar="FOLDER", help="where udpipe-training leaves its models"
    )
    many("--model", type=Path, default=[], help="a further English parser for the parse section")
    many("--treebank", help="a folder under --data to train on; default: UD_English-EWT")
    add("--cargo", action="store_true", help="also time the decoders in Rust, by cargo bench")
    add("--repeat", type=int, default=3, help="the runs that a time is the best of")
    add("--limit", type=int, help="read only this many sentences of each file, for a trial")
    options = parser.parse_args()
    options.treebank = options.treebank or ["UD_English-EWT"]
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section {unknown.pop()}; choose from {', '.join(SECTIONS)}")
    if options.data is None:
        parser.error("name the data folder with --data; treebanks/README.md tells how to fill it")
    for path in (options.data, options.binary, options.udpipe, options.keep_udpipe, *options.model):
        if path and not path.exists():
            parser.error(f"{path} does not exist")
    return options


def machine() -> str:
    description = Path("/proc/cpuinfo")
    found = description.exists() and re.search(r"model name\s*: (.*)", description.read_text())
    peers = ("spacy", "ufal.udpipe", "python-crfsuite", "udtools", "torch", "torch-struct")
    installed = {each.name: each.version for each in importlib.metadata.distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in peers if name in installed)
    return f"{found[1] if found else platform.processor()}, {os.cpu_count()} cores; {versions}."


def main() -> int:
    options, failed = arguments(), []
    print(f"{call(options.binary, '--version').strip()}; {machine()}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        for name in options.sections or list(SECTIONS)[: len(DEFAULT)]:
            try:
                seconds = timed(partial(SECTIONS[name], bench))
                print(f"{name} took {seconds:.0f} s", file=sys.stderr)
            except Exception:  # noqa: BLE001 - a missing peer must not cost the other sections
                traceback.print_exc()
                failed.append(name)
    if failed:
        print(f"error: these sections failed: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
