import itertools
from typing import Any

import arcwise
import numpy
import pytest

RANDOM = numpy.random.default_rng(0)
WORDS = 4


def is_allowed(heads: tuple[int, ...], decoder: str) -> bool:
    arcs = list(enumerate(heads, 1))
    if decoder == "local":
        return all(word != head for word, head in arcs)
    reached = {0}
    for _ in heads:
        reached |= {word for word, head in arcs if head in reached}
    spans = [sorted(arc) for arc in arcs]
    crossing = any(a < c < b < d for (a, b), (c, d) in itertools.permutations(spans, 2))
    return len(reached) > WORDS and heads.count(0) == 1 and not (decoder == "eisner" and crossing)


@pytest.mark.parametrize("decoder", ["mst", "eisner", "local"])
def test_inference_over_trees_matches_enumeration(decoder: Any) -> None:
    # Double precision in column-major order: neither is what the library holds.
    matrix = RANDOM.normal(size=(WORDS + 1, WORDS + 1)).T
    mask = numpy.ones_like(matrix, dtype=bool)
    mask[1, 2] = False
    rows = range(1, WORDS + 1)
    every = itertools.product(range(WORDS + 1), repeat=WORDS)
    trees = [list(heads) for heads in every if is_allowed(heads, decoder) and heads[0] != 2]
    trees.sort(key=lambda heads: -matrix[rows, heads].sum())
    weights = numpy.exp([matrix[rows, heads].sum() for heads in trees])
    probabilities, expected = weights / weights.sum(), numpy.zeros_like(matrix)
    for heads, probability in zip(trees, probabilities, strict=True):
        expected[rows, heads] += probability

    scores = arcwise.ArcScores(matrix, mask)
    marginals, log_z = scores.marginals(decoder)
    assert scores.best(decoder) == trees[0]
    assert [heads for heads, _ in scores.k_best(5, decoder)] == trees[:5]
    assert marginals == pytest.approx(expected, abs=1e-5)
    assert log_z == pytest.approx(numpy.log(weights.sum()), abs=1e-4)
    assert scores.entropy(decoder) == pytest.approx(-probabilities @ numpy.log(probabilities), 1e-4)
    assert scores.log_probability(trees[1], decoder) == pytest.approx(
        numpy.log(probabilities[1]), 1e-4
    )
    assert scores.minimum_bayes_risk(decoder) == max(trees, key=lambda h: expected[rows, h].sum())
    share = scores.sample(4000, decoder).count(trees[0]) / 4000
    assert share == pytest.approx(probabilities[0], abs=0.03)


@pytest.mark.parametrize("shape", [(3, 3), (WORDS - 1, 3, 3)])
def test_inference_over_chains_matches_enumeration(shape: tuple[int, ...]) -> None:
    emissions, transitions = RANDOM.normal(size=(WORDS, 3)), RANDOM.normal(size=shape)
    start, stop = RANDOM.normal(size=(2, 3))
    tables = numpy.broadcast_to(transitions, (WORDS - 1, 3, 3))

    def score(labels: list[int]) -> float:
        bigrams = tables[range(WORDS - 1), labels[:-1], labels[1:]].sum()
        ends = start[labels[0]] + stop[labels[-1]]
        return float(emissions[range(WORDS), labels].sum() + bigrams + ends)

    paths = sorted(map(list, itertools.product(range(3), repeat=WORDS)), key=score, reverse=True)
    total, expected = numpy.logaddexp.reduce(list(map(score, paths))), numpy.zeros((WORDS, 3))
    for labels in paths:
        expected[range(WORDS), labels] += numpy.exp(score(labels) - total)

    scores = arcwise.ChainScores(emissions, transitions, start, stop)
    assert scores.best() == paths[0]
    assert [labels for labels, _ in scores.k_best(5)] == paths[:5]
    assert scores.marginals()[0] == pytest.approx(expected, abs=1e-5)
    assert scores.log_probability(paths[2]) == pytest.approx(score(paths[2]) - total, abs=1e-4)
    share = scores.sample(4000).count(paths[0]) / 4000
    assert share == pytest.approx(numpy.exp(score(paths[0]) - total), abs=0.03)


def test_bad_matrices_are_refused() -> None:
    with pytest.raises(ValueError, match="2 by 3"):
        arcwise.ArcScores(numpy.zeros((2, 3)))
    with pytest.raises(ValueError, match="2 dimensions"):
        arcwise.ArcScores(numpy.zeros((2, 3, 3)))
    with pytest.raises(ValueError, match="NaN"):
        arcwise.ArcScores([[0.0, 0.0], [numpy.nan, 0.0]])
    with pytest.raises(ValueError, match="no structure"):
        arcwise.ArcScores(numpy.full((3, 3), -numpy.inf)).best()
    with pytest.raises(ValueError, match="do not fit"):
        arcwise.ChainScores(numpy.zeros((2, 3)), numpy.zeros((2, 2)))
