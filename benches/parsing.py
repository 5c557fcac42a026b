"""The sections of peers.py that time a trained parser and its decoders."""

import gzip
import importlib.util
import itertools
import json
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness import (
    COPIES,
    ROOT,
    SHORT_SENTENCE,
    Argument,
    Bench,
    Words,
    as_conllu,
    blocks,
    call,
    conllu_rows,
    ratio,
    table,
)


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


def news(bench: Bench) -> None:
    """text that no model was tuned on, beside spaCy"""
    sentences = bench.news[:4000]
    lines, words = [" ".join(sentence) for sentence in sentences], sum(map(len, sentences))
    paragraphs = (" ".join(lines[start : start + 5]) for start in range(0, len(lines), 5))

    def row(name: str, source: Path) -> Sequence[object]:
        peer = bench.spacy_seconds(source) if bench.options.spacy else None
        ours = bench.seconds("parse", source, "--decoder", "eisner")
        return name, words / ours, peer and words / peer, ratio(peer, ours)

    inputs = {
        "CoNLL-U": bench.write("news.conllu", as_conllu(sentences)),
        "Text": bench.write("news.txt", "\n\n".join(paragraphs) + "\n"),
    }
    headings = ("Input", "arcwise, words/s", "spaCy, words/s", "Ratio")
    table(f"{words:,} words of news, file to file", headings, map(row, inputs, inputs.values()))


def novel(bench: Bench) -> None:
    """a novel from raw text with every default, beside spaCy"""
    with gzip.open(bench.options.data / "languages/en/text/fiction-litbank.txt.gz", "rt") as file:
        source = bench.write("novel.txt", "\n\n".join(blocks(file.read(400_000))))
    peer = bench.spacy_seconds(source) if bench.options.spacy else None
    ours = bench.seconds("parse", source)
    words = len(conllu_rows(bench.output.read_text(encoding="utf-8")))
    headings = ("Input", "arcwise, words/s", "spaCy, words/s", "Ratio")
    rows = [("Text", words / ours, peer and words / peer, ratio(peer, ours))]
    table(f"{words:,} words of novels, file to file", headings, rows)


def pipelines(bench: Bench) -> None:
    """`pipe` and the spaCy component on short texts, beside the command and spaCy"""
    import arcwise
    import spacy

    sentences = bench.news[:3000]
    texts, words = [" ".join(sentence) for sentence in sentences], sum(map(len, sentences))
    records = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    parser, nlp = arcwise.load(), spacy.blank("en")
    nlp.add_pipe("arcwise", config={"options": {"threads": 1}})
    times = {
        "spaCy": bench.best(lambda: list(bench.spacy.pipe(texts, batch_size=256))),
        "The command": bench.seconds("parse", bench.write("records.jsonl", records)),
        "`pipe`": bench.best(lambda: list(parser.pipe(texts, threads=1))),
        "The component": bench.best(lambda: list(nlp.pipe(texts))),
    }
    rows = ((name, words / own, ratio(times["spaCy"], own)) for name, own in times.items())
    table(f"{len(texts):,} short texts", ("Through", "Words/s", "To spaCy"), rows)


def transformer(bench: Bench) -> None:
    """each --model that has a transformer, beside the same layers alone in PyTorch"""
    import torch
    from transformers import AutoModel, AutoTokenizer

    def torch_seconds(name: str, layers: int) -> float:
        encoder = AutoModel.from_pretrained(name, num_hidden_layers=layers, add_pooling_layer=False)
        split = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        pieces = sorted(split(bench.sentences, is_split_into_words=True)["input_ids"], key=len)
        batches = [
            split.pad({"input_ids": pieces[start : start + 16]}, return_tensors="pt")
            for start in range(0, len(pieces), 16)
        ]
        with torch.inference_mode():
            return bench.best(lambda: [encoder(**batch) and None for batch in batches])

    def rows() -> Iterator[Sequence[object]]:
        for model in bench.options.model:
            scorer = json.loads(bench.arcwise("info", model, "--json"))["scorer"]
            if found := re.fullmatch(r"neural \((?!BiLSTM)(.+), (\d+) layers\)", scorer):
                command = ("parse", bench.bare, "--model", model, "--threads", 1)
                ours, peak = bench.footprint(*command, "-o", bench.output)
                peer = torch_seconds(found[1], int(found[2]))
                yield found[1], peak, bench.words / ours, bench.words / peer, ratio(peer, ours)

    headings = ("Encoder", "Peak MB", "Words/s", "PyTorch, words/s", "Ratio")
    table("Transformers on EWT test, one run", headings, rows())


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
        yield row("`review`, all cores", "review", bench.gold, "-o", bench.output)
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

    def measure(source: Path, threads: int) -> tuple[float, float]:
        return bench.footprint("parse", source, "--threads", threads, "-o", bench.output)

    # The runs alternate, so that a slow spell of the machine does not fall on one of them alone.
    cases = (("CoNLL-U", conllu, 1), ("CoNLL-U", conllu, 2), ("Text", raw, 2))
    rounds = [[measure(source, threads) for _, source, threads in cases] for _ in range(2)]
    best = [min(runs) for runs in zip(*rounds, strict=True)]
    gains = (None, ratio(best[0][0], best[1][0]), None)
    rows = (
        (name, threads, words * copies / seconds, gain, peak)
        for (name, _, threads), (seconds, peak), gain in zip(cases, best, gains, strict=True)
    )
    headings = ("Input", "Threads", "Words/s", "To one thread", "Peak MB")
    table(f"{words * copies:,} words of news, file to file, the better of two runs", headings, rows)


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
    source = bench.write("length.conllu", as_conllu([words[:1900]]))
    flags = ("parse", source, "--confidence", "--decoder")
    times = ((decoder, bench.seconds(*flags, decoder)) for decoder in ("mst", "eisner"))
    table("Confidences for one sentence of 1,900 words", ("Decoder", "Seconds"), times)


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
