import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gaitauth.evaluation import metrics
from gaitauth.evaluation.metrics.rates import Share
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.reporting.differences import differences
from gaitauth.evaluation.reporting.findings import Finding
from gaitauth.evaluation.reporting.page import Table
from gaitauth.runtime.errors import InputError

tied_scores = st.lists(st.integers(-5, 5), min_size=1, max_size=30)

SMALL = ScoreTable(
    [[3, 1, 0], [2, 2, 0], [0, 5, np.nan], [4, 1, 2], [9, 0, 0]],
    people=["a", "b", "c"],
    truth=["a", "a", "b", "b", "stranger"],
)


def gaussian_table(people=12, probes=20, gap=2.0, spread=0.0, seed=0):
    """Unit-variance scores; a person's own lie `gap` higher, give or take `spread` between people."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(people), probes)
    scores = rng.normal(size=(len(truth), people))
    scores[np.arange(len(truth)), truth] += rng.normal(gap, spread, people)[truth]
    return ScoreTable(scores, range(people), truth, embeddings=scores)


def test_rates_match_theory_for_gaussian_scores():
    rng = np.random.default_rng(0)
    genuine, impostor = rng.normal(2, 1, 100_000), rng.normal(0, 1, 100_000)
    assert metrics.eer(genuine, impostor) == pytest.approx(stats.norm.cdf(-1), abs=0.003)
    assert metrics.eer_threshold(genuine, impostor) == pytest.approx(1, abs=0.02)
    assert metrics.auc(genuine, impostor) == pytest.approx(stats.norm.cdf(2**0.5), abs=0.002)
    expected = stats.norm.cdf(stats.norm.isf(0.01) - 2)
    assert metrics.frr_at_far(genuine, impostor, 0.01) == pytest.approx(expected, abs=0.015)
    true_cost = metrics.cllr(2 * genuine - 2, 2 * impostor - 2)
    assert true_cost < min(metrics.cllr(k * (genuine - 1), k * (impostor - 1)) for k in (1, 4))


@pytest.mark.parametrize(
    ("genuine", "impostor", "eer"), [([2, 3], [0, 1], 0), ([0], [1], 1), ([1], [1, 1], 0.5)]
)
def test_eer_at_the_extremes(genuine, impostor, eer):
    assert metrics.eer(genuine, impostor) == eer


def test_a_score_at_the_threshold_is_accepted():
    assert metrics.error_rates([1, 2, 3, 4], [0, 2], 2) == (0.5, 0.25)


def test_saying_nothing_costs_one_bit_and_confident_mistakes_do_not_overflow():
    assert metrics.cllr([0], [0, 0]) == pytest.approx(1)
    assert metrics.cllr([-1000], [-1000]) == pytest.approx(500 / np.log(2))


@given(tied_scores, tied_scores)
def test_auc_counts_pairs_and_eer_mirrors(genuine, impostor):
    pairs = np.sign(np.subtract.outer(genuine, impostor))
    assert metrics.auc(genuine, impostor) == pytest.approx((pairs.mean() + 1) / 2)
    assert metrics.eer(genuine, impostor) == pytest.approx(1 - metrics.eer(impostor, genuine))


def test_ranking_loses_ties_and_leaves_strangers_out():
    assert metrics.ranks(SMALL).tolist() == [1, 2, 1, 3, 0]
    assert metrics.cmc(SMALL).tolist() == [0.5, 0.75, 1]
    assert metrics.confusion(SMALL).tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 0]]


def test_errors_per_person_count_strangers_as_impostors():
    a, b, c = metrics.person_errors(SMALL, threshold=2)
    assert (a.frr, a.far, b.frr, b.far) == (0, pytest.approx(2 / 3), 0.5, pytest.approx(1 / 3))
    assert (c.probes, c.frr, c.far) == (0, None, 0.25)


def test_fast_interval_equals_rebuilding_each_resampled_table():
    table = gaussian_table(people=10, spread=1.0)
    cube = table.scores.reshape(10, 20, 10).transpose(0, 2, 1)
    rng, eers = np.random.default_rng(0), []
    for counts in rng.multinomial(10, np.full(10, 0.1), 200):
        drawn = np.repeat(np.arange(10), counts)
        impostor = cube[np.ix_(drawn, drawn)][drawn[:, None] != drawn]
        eers.append(metrics.eer(cube[drawn, drawn], impostor))
    expected = np.quantile(eers, [0.025, 0.975])
    assert metrics.eer_interval(table, resamples=200) == pytest.approx(expected, abs=0.003)


def test_intervals_widen_when_people_differ():
    alike, unlike = (metrics.summarise(gaussian_table(probes=60, spread=spread)) for spread in (0, 1.5))
    assert np.ptp(unlike.eer_interval) > 2 * np.ptp(alike.eer_interval)
    assert np.ptp(unlike.rank1_interval) > 2 * np.ptp(alike.rank1_interval)


def test_two_people_are_enough_for_a_summary_in_json():
    summary = json.loads(json.dumps(asdict(metrics.summarise(gaussian_table(people=2))), allow_nan=False))
    assert summary["eer_interval"][0] == pytest.approx(summary["eer"], abs=0.03)
    assert (summary["people"], summary["probes"], summary["cllr"]) == (2, 40, None)


def test_poisson_interval_matches_the_tables():
    assert metrics.poisson_interval(0) == pytest.approx((0, 3.689), abs=1e-3)
    assert metrics.poisson_interval(10, exposure=2) == pytest.approx((4.795 / 2, 18.390 / 2), abs=1e-3)


def test_sign_test_drops_ties():
    assert metrics.sign_test([1] * 9 + [-1, 0, 0], [0] * 12) == pytest.approx(22 / 1024)
    assert metrics.sign_test([1, 2], [1, 2]) == 1


def test_tables_are_built_from_rows_and_pooled():
    first = ScoreTable.from_rows([{"a": 1, "b": 2}, {}], ["a", "b"], ["a", "b"], [[1, 0], None])
    second = ScoreTable([[3, 4]], ["c", "a"], ["c"], np.array([[0, 1]]), unscored=1)
    pooled = ScoreTable.concatenate([first, second])
    assert (pooled.genuine.tolist(), pooled.impostor.tolist()) == ([1, 3], [2, 4])
    assert (pooled.unscored_share, pooled.embeddings.tolist()) == (0.5, [[1, 0], [0, 1]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ScoreTable([[1, 2]], ["a"], ["a"]), "shape"),
        (lambda: ScoreTable([[1, 2]], ["a", "a"], ["a"]), "name of their own"),
        (lambda: ScoreTable([[np.inf]], ["a"], ["a"]), "finite"),
        (lambda: metrics.summarise(ScoreTable([[1]], ["a"], ["a"])), "at least two people"),
        (lambda: metrics.summarise(ScoreTable.from_rows([{}], ["a"], ["a"])), "0 genuine"),
        (lambda: metrics.eer([np.nan], [1]), "finite"),
        (lambda: metrics.poisson_interval(1, 0), "exposure"),
    ],
)
def test_unusable_input_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_pairing_finds_a_small_difference_that_separate_intervals_hide():
    people = np.repeat(np.arange(12), 100).astype(str)
    first, second = (
        Share.of(np.arange(1200) % 100 < 7 * people.astype(int) + more, people) for more in (0, 2)
    )
    assert second.interval[0] < first.interval[1]
    [found] = differences(
        *(Finding(tables=[Table(["", "Share"], [["All", each]])]) for each in (first, second))
    )
    assert (found.difference, *found.interval) == pytest.approx([0.02] * 3) and found.is_clear
