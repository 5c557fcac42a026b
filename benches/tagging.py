"""The sections of peers.py that set taggers and segmenters beside CRFsuite."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from harness import COPIES, Bench, Rows, as_columns, conllu_rows, ratio, table, timed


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
