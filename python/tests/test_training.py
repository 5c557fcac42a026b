import json
import logging
import pickle
from pathlib import Path
from typing import Any

import arcwise
import pytest
from conftest import ENTITIES, SAMPLE, command


@pytest.mark.parametrize("scorer", ["neural", "linear"])
def test_a_trained_parser_is_the_commands_byte_for_byte(scorer: Any, tmp_path: Path) -> None:
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    parser = arcwise.train_parser(
        SAMPLE, scorer=scorer, epochs=1, seed=3, loss="hinge", decoders=["eisner"]
    )
    parser.save(ours)
    flags = f"--scorer {scorer} --epochs 1 --seed 3 --loss hinge --decoder eisner".split()
    command("train", "parser", SAMPLE, *flags, "-o", theirs)
    assert ours.read_bytes() == theirs.read_bytes()
    assert arcwise.load(ours).info == json.loads(command("info", theirs, "--json"))


def test_training_logs_its_epochs_and_an_exception_stops_it(
    caplog: pytest.LogCaptureFixture,
) -> None:
    class Interrupt(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.getMessage().startswith("epoch 2/1000"):
                raise KeyboardInterrupt

    caplog.set_level(logging.INFO, "arcwise")
    logging.getLogger("arcwise").addHandler(handler := Interrupt())
    with pytest.raises(KeyboardInterrupt):
        arcwise.train_tagger(SAMPLE, epochs=1000)
    logging.getLogger("arcwise").removeHandler(handler)
    assert caplog.messages[-1].startswith("epoch 1/1000")


def test_a_segmenter_gives_spans_with_offsets(segmenter: arcwise.Tagger) -> None:
    text = "Sam Smith was named new CEO of AITech."
    [sentence] = pickle.loads(pickle.dumps(segmenter)).tag(text, confidence=True)
    spans = pickle.loads(pickle.dumps(sentence.spans))
    assert [(span.label, span.text) for span in spans] == [("PER", "Sam Smith"), ("ORG", "AITech")]
    assert all(text[span.start : span.end] == span.text for span in spans)
    assert all(0.5 < span.probability <= 1 for span in spans)


def test_a_segmented_file_is_the_commands(segmenter: arcwise.Tagger, tmp_path: Path) -> None:
    segmenter.save(model := tmp_path / "model")
    [document] = segmenter.tag_many([ENTITIES])
    pickle.loads(pickle.dumps(document)).save(output := tmp_path / "output.txt")
    assert output.read_text("utf-8") == command("segment", ENTITIES, "--model", model)
    expected = json.loads(command("eval", ENTITIES, output, "--json"))
    assert arcwise.evaluate(ENTITIES, document) == expected
    assert document.to_conllu() == command("segment", ENTITIES, "--model", model, "--to", "conllu")
    assert isinstance(arcwise.load(model), arcwise.Tagger)


def test_a_tagger_learns_from_lists() -> None:
    words, labels = ["#", "dogs", "bark"], ["X", "N", "V"]
    tagger = arcwise.train_tagger([arcwise.Sentence(words, labels)], kind="hmm")
    assert [word.label for word in tagger.tag(words).sentences[0]] == labels
    assert len(tagger.k_best(words, 2)[0]) == 2


def test_scores_are_the_commands(parser: arcwise.Parser, tmp_path: Path) -> None:
    parsed = parser.parse(SAMPLE, retag=True)
    parsed.save(output := tmp_path / "parsed.conllu.gz")
    expected = json.loads(command("eval", SAMPLE, output, "--json", "--no-punctuation"))
    assert arcwise.evaluate(SAMPLE, parsed, punctuation=False) == expected


def test_unlabelled_files_are_read_as_by_the_command(
    parser: arcwise.Parser, tmp_path: Path
) -> None:
    (text := tmp_path / "news.txt").write_text("Dogs bark. Cats sleep.")
    (tokens := tmp_path / "more.tokens").write_text("Birds sing .\n")
    student = arcwise.train_parser(SAMPLE, teacher=parser, unlabelled=[text, tokens], epochs=1)
    assert student.info["teacher_labelled_words"] == 9
    plain, extended = (
        arcwise.train_tagger(SAMPLE, kind="hmm", unlabelled=files, epochs=1).info["training_words"]
        for files in ([], [text, tokens])
    )
    assert extended - plain == 9


def test_a_comparison_is_the_commands(parser: arcwise.Parser) -> None:
    rows = arcwise.compare(SAMPLE, {"english": parser}).rows
    for row, expected in zip(
        rows, json.loads(command("compare", SAMPLE, "--json"))["rows"], strict=True
    ):
        assert row | {"words_per_second": 0} == expected | {"words_per_second": 0}
