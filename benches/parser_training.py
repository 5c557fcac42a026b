"""The sections of peers.py that train parsers."""

import itertools
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness import Bench, table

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
