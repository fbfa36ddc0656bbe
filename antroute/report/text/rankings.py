"""Who did best on a measure. A gap counts only if its interval, paired by seed, leaves out 0."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from antroute.report.text.numbers import distinct
from antroute.results.statistics import estimate
from antroute.units import LEAST_SHARE

NEGLIGIBLE = 1e-3  # of a value: a smaller gap is a tie, however sure it is
BETTER, WORSE, SAME, UNCLEAR = "better", "worse", "the same", "unclear"

BySeed = Mapping[int, float | None]


@dataclass(frozen=True)
class Ranking:
    """Each list is in order of merit, and then of name."""

    unit: str
    means: dict[str, float]
    seeds: dict[str, BySeed]
    leaders: list[str]  # the best, and any that tie with it
    unclear: list[str]  # worse in the mean, but not clearly
    behind: list[str]
    sign: int = 1  # -1 if more is better

    def verdict(self, one: str, other: str) -> str:
        """How one did beside the other: `BETTER`, `WORSE`, `SAME` or `UNCLEAR`."""
        own, theirs = self.seeds[one], self.seeds[other]
        pairs = ((own[seed], theirs.get(seed)) for seed in own)
        gap = estimate(a - b for a, b in pairs if a is not None and b is not None)
        if gap.mean is None:
            return UNCLEAR
        least = NEGLIGIBLE * min(abs(self.means[one]), abs(self.means[other]))
        if abs(gap.mean) + (gap.half_width or 0) <= max(least, LEAST_SHARE * (self.unit == "%")):
            return SAME
        if gap.n > 1 and not gap.significant:
            return UNCLEAR
        return BETTER if self.sign * gap.mean < 0 else WORSE

    @property
    def figures(self) -> dict[str, str]:
        """The means as text, with digits enough to tell apart those that do not tie."""
        apart = [*list(self.means)[:1], *self.unclear, *self.behind]
        texts = dict(
            zip(apart, distinct(map(self.means.__getitem__, apart), self.unit), strict=True)
        )
        return {label: texts.get(label) or texts[apart[0]] for label in self.means}


def rank(values: Mapping[str, BySeed], unit: str, *, more_is_better: bool = False) -> Ranking:
    """Rank by the mean over the seeds that all ran, if any. One with no value is left out."""
    shared = sorted(set.intersection(*map(set, values.values())))
    seeds: dict[str, BySeed] = {
        label: {seed: own[seed] for seed in shared or own} for label, own in values.items()
    }
    known = {label: [v for v in own.values() if v is not None] for label, own in seeds.items()}
    sign = -1 if more_is_better else 1
    order = sorted((sign * fmean(own), label) for label, own in known.items() if own)
    ranking = Ranking(unit, {label: sign * mean for mean, label in order}, seeds, [], [], [], sign)
    groups = {SAME: ranking.leaders, WORSE: ranking.behind}
    for _, label in order:
        groups.get(ranking.verdict(label, order[0][1]), ranking.unclear).append(label)
    ranking.leaders.sort()
    return ranking
