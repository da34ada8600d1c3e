"""Error rates and their uncertainty. Rates are fractions, and a score at the threshold is accepted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.runtime.errors import InputError

Interval = tuple[float, float]

RESAMPLES = 1000
NEAR_CHANCE_EER = 0.3  # a coin gets 0.5
_TAILS = (0.025, 0.975)
_GRID_POINTS = 1024
_WEIGHTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class PersonErrors:
    """How often a person is turned away (`frr`) and others pass as them (`far`); None if never tried."""

    person: str
    probes: int
    frr: float | None
    far: float | None


@dataclass(frozen=True)
class Summary:
    """The headline figures of one score table. `dataclasses.asdict` makes it ready for JSON."""

    people: int
    probes: int
    unscored: int
    eer: float
    eer_interval: Interval
    threshold: float
    frr_at_1pct_far: float
    auc: float
    rank1: float
    rank1_interval: Interval
    cllr: float | None


def summarise(table: ScoreTable, *, calibrated: bool = False) -> Summary:
    """Set `calibrated` if the scores are natural-log likelihood ratios, to have their Cllr too."""
    genuine, impostor = table.genuine, table.impostor
    rank = ranks(table)
    ranked = rank > 0
    return Summary(
        people=len(table.people),
        probes=len(table.truth),
        unscored=table.unscored,
        eer=eer(genuine, impostor),
        eer_interval=eer_interval(table),
        threshold=eer_threshold(genuine, impostor),
        frr_at_1pct_far=frr_at_far(genuine, impostor, 0.01),
        auc=auc(genuine, impostor),
        rank1=float(np.mean(rank[ranked] == 1)),
        rank1_interval=mean_interval(rank[ranked] == 1, np.array(table.truth)[ranked]),
        cllr=cllr(genuine, impostor) if calibrated else None,
    )


def error_curve(genuine: ArrayLike, impostor: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rising thresholds with the FAR and FRR at each, from accepting everyone to accepting nobody."""
    genuine, impostor = _sorted_scores(genuine, impostor)
    thresholds = np.union1d(genuine, impostor)
    thresholds = np.append(thresholds, np.nextafter(thresholds[-1], np.inf))
    far = (len(impostor) - np.searchsorted(impostor, thresholds)) / len(impostor)
    return thresholds, far, np.searchsorted(genuine, thresholds) / len(genuine)


def error_rates(genuine: ArrayLike, impostor: ArrayLike, threshold: float) -> tuple[float, float]:
    """FAR and FRR at a threshold."""
    genuine, impostor = _sorted_scores(genuine, impostor)
    return float(np.mean(impostor >= threshold)), float(np.mean(genuine < threshold))


def eer(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The equal error rate, at one threshold for everyone."""
    _, far, frr = error_curve(genuine, impostor)
    return _crossing(far, frr)


def eer_threshold(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The threshold at which FAR and FRR are closest."""
    thresholds, far, frr = error_curve(genuine, impostor)
    return float(thresholds[np.argmin(np.abs(far - frr))])


def frr_at_far(genuine: ArrayLike, impostor: ArrayLike, far: float) -> float:
    """The lowest FRR whose FAR does not exceed `far`."""
    _, fars, frrs = error_curve(genuine, impostor)
    return float(frrs[np.argmax(fars <= far)])


def auc(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The area under the ROC: the chance that a genuine score beats an impostor's, ties counting half."""
    _, far, frr = error_curve(genuine, impostor)
    return float(-np.trapezoid(1 - frr, far))


def cllr(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The cost in bits of natural-log likelihood ratios (Brümmer and du Preez 2006); all zeros cost 1."""
    genuine, impostor = _sorted_scores(genuine, impostor)
    return float((np.logaddexp(0, -genuine).mean() + np.logaddexp(0, impostor).mean()) / (2 * np.log(2)))


def ranks(table: ScoreTable) -> np.ndarray:
    """Each probe's rank of its own person, from 1, with ties lost; 0 if that person was not compared."""
    own = np.where(table.is_genuine, table.scores, 0).sum(axis=1)
    return (table.scores >= own[:, None]).sum(axis=1) * table.is_genuine.any(axis=1)


def cmc(table: ScoreTable) -> np.ndarray:
    """The share of enrolled people's probes whose person is among the best 1, 2, 3, ... matches."""
    counts = np.bincount(ranks(table), minlength=len(table.people) + 1)[1:]
    if not counts.any():
        raise InputError("no probe belongs to an enrolled person, so nothing can be ranked")
    return counts.cumsum() / counts.sum()


def confusion(table: ScoreTable) -> np.ndarray:
    """Counts of (true person, best match), in the order of `table.people`. Ties go to the wrong person."""
    probe, person = np.nonzero(table.is_genuine)
    rival = np.where(table.is_impostor, table.scores, -np.inf)[probe].argmax(axis=1)
    counts = np.zeros((len(table.people),) * 2, dtype=int)
    np.add.at(counts, (person, np.where(ranks(table)[probe] == 1, person, rival)), 1)
    return counts


def person_errors(table: ScoreTable, threshold: float | None = None) -> list[PersonErrors]:
    """Each enrolled person's errors at one threshold for everyone, by default that of the EER."""
    if threshold is None:
        threshold = eer_threshold(table.genuine, table.impostor)
    columns = (table.scores >= threshold).T, table.is_genuine.T, table.is_impostor.T
    return [
        PersonErrors(person, int(own.sum()), _share(~accepted[own]), _share(accepted[others]))
        for person, accepted, own, others in zip(table.people, *columns, strict=True)
    ]


def eer_interval(table: ScoreTable, *, resamples: int = RESAMPLES, seed: int = 0) -> Interval:
    """A 95% interval from resampling people, each with their probes and their enrolment."""
    return _central(_resampled_eers(table, resamples, seed))


def paired_eer_interval(first: ScoreTable, second: ScoreTable) -> Interval:
    """For the second's EER less the first's, from the same draws of people. The tables hold the same trials."""
    return _central(_resampled_eers(second, RESAMPLES, 0) - _resampled_eers(first, RESAMPLES, 0))


def paired_ratio_interval(tallies: np.ndarray) -> Interval:
    """For the second ratio less the first. `tallies` is (2 ratios, people, numerator and denominator)."""
    sums = _draw_people(tallies.shape[1], RESAMPLES, 0) @ tallies
    first, second = np.divide(
        sums[..., 0], sums[..., 1], out=np.full(sums.shape[:2], np.nan), where=sums[..., 1] > 0
    )
    return _central(second - first)


def mean_interval(
    values: ArrayLike, people: ArrayLike, *, resamples: int = RESAMPLES, seed: int = 0
) -> Interval:
    """A 95% interval for the mean of `values`, from resampling the people that they belong to."""
    names, person = np.unique(np.asarray(people), return_inverse=True)
    if not len(names):
        raise InputError("an interval needs at least one value")
    draws = _draw_people(len(names), resamples, seed)
    return _central(draws @ np.bincount(person, np.asarray(values, float)) / (draws @ np.bincount(person)))


def poisson_interval(count: int, exposure: float = 1.0) -> Interval:
    """Garwood's exact 95% interval for a rate: `count` events in `exposure` (hours, say)."""
    if count < 0 or not exposure > 0:
        raise InputError(f"a rate needs a count from 0 and an exposure above 0, not {count} in {exposure}")
    low = special.gammaincinv(count, _TAILS[0]) if count else 0.0
    return float(low / exposure), float(special.gammaincinv(count + 1, _TAILS[1]) / exposure)


def sign_test(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value that neither of two paired results tends to be larger, ties left out."""
    wins, losses = int(np.greater(first, second).sum()), int(np.less(first, second).sum())
    return float(min(1.0, 2 * special.bdtr(min(wins, losses), wins + losses, 0.5)))


def _sorted_scores(genuine: ArrayLike, impostor: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    genuine, impostor = (np.sort(np.asarray(scores, float), axis=None) for scores in (genuine, impostor))
    if not genuine.size or not impostor.size:
        raise InputError(
            f"error rates need both kinds of score, but there are {genuine.size} genuine and "
            f"{impostor.size} impostor ones: use at least two people, each enrolled and probed"
        )
    if not (np.isfinite(genuine).all() and np.isfinite(impostor).all()):
        raise InputError("scores must be finite numbers")
    return genuine, impostor


def _crossing(far: np.ndarray, frr: np.ndarray) -> float:
    return float(np.interp(0, frr - far, frr))


def _draw_people(count: int, resamples: int, seed: int) -> np.ndarray:
    """(resample, person): how many times each was drawn."""
    return np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), resamples).astype(float)


def _resampled_eers(table: ScoreTable, resamples: int, seed: int) -> np.ndarray:
    """NaN for a draw without both kinds of score, such as one of a single person."""
    quantiles = np.linspace(0, 1, _GRID_POINTS)
    both = _sorted_scores(table.genuine, table.impostor)
    grid = np.unique([np.quantile(scores, quantiles, method="lower") for scores in both])
    names, index = np.unique([*table.truth, *table.people], return_inverse=True)
    pair = index[: len(table.truth), None] * len(names) + index[len(table.truth) :]
    draws = _draw_people(len(names), resamples, seed)
    frr, impostor_below = (
        _shares_below(table.scores[chosen], pair[chosen], grid, draws)
        for chosen in (table.is_genuine, table.is_impostor)
    )
    eers = np.array([_crossing(*rates) for rates in zip(1 - impostor_below, frr, strict=True)])
    return np.where(np.isnan(frr + impostor_below).any(axis=1), np.nan, eers)


def _shares_below(scores: np.ndarray, pair: np.ndarray, grid: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """(resample, threshold): the share of scores below each point of the grid, then below infinity.

    Scores are binned once per pair of people, which turns every resample into a weighted sum.
    """
    pairs, column = np.unique(pair, return_inverse=True)
    first, second = np.divmod(pairs, draws.shape[1])
    row = np.searchsorted(grid, scores, side="right")
    histograms = sparse.csr_array((np.ones(len(scores)), (row, column)), shape=(len(grid) + 1, len(pairs)))
    chunks = np.array_split(draws, 1 + len(pairs) * len(draws) // _WEIGHTS_AT_ONCE)
    weights = (chunk[:, first] * np.where(first == second, 1, chunk[:, second]) for chunk in chunks)
    below = np.hstack([histograms @ weight.T for weight in weights]).cumsum(axis=0)
    with np.errstate(invalid="ignore"):
        return (below / below[-1]).T


def _central(samples: ArrayLike) -> Interval:
    low, high = np.nanquantile(np.asarray(samples, float), _TAILS)
    return float(low), float(high)


def _share(flags: np.ndarray) -> float | None:
    return float(flags.mean()) if flags.size else None
