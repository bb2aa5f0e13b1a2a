"""The search for shocks: take the highest score, classify it, remove it, and score the series again.

A position counts observations, and an index counts periods; they differ where values are missing.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from math import log, sqrt

import numpy as np

from ...base.arrays import Floats
from ...base.limits import MIN_OBSERVATIONS
from ...base.transforms import Transform
from .robust import compute_median
from .scales import has_additive_noise
from .shock_scores import ShockScores, compute_shock_scores
from .shocks import COLLAPSE, LEVEL_SHIFT, SPIKE, SURGE, Shock, remove_shocks

MIN_LENGTH = 12  # observations
MAX_PASS_COUNT = 12
MAX_CANDIDATE_COUNT = 100  # per pass
MAX_EPISODE_YEARS = 3
CONFIRMATION_THRESHOLD = 3.5  # on the score in the data's units
# A shock's strength is its score over the critical value.
MIN_UNREVERSED_STRENGTH = 1.3  # of a level shift or a final spike, since these move the forecast most
MIN_LOG_SIZE = 0.15  # a smaller move in a smooth series is usually the start of a cycle
DECISIVE_STRENGTH = 3  # at which MIN_LOG_SIZE does not apply
RECOVERED_SHARE = 0.25  # of an episode's depth


def detect_shocks(y: Floats, period: int, periods_per_year: int, transform: Transform) -> list[Shock]:
    """Return the shocks in `y`, oldest first. `y` is on the scale of `transform`, and NaN is missing."""
    shocks: list[Shock] = []
    cleaned = y
    min_count = max(MIN_OBSERVATIONS, np.count_nonzero(y == y) / 2)
    for _ in range(MAX_PASS_COUNT):
        if np.count_nonzero(cleaned == cleaned) < MIN_LENGTH or _are_frequent(shocks, len(y)):
            break
        scores = compute_shock_scores(cleaned, period)
        found = _Pass(scores, cleaned, period, periods_per_year, transform).find_shocks() if scores else []
        extended = reduce(partial(_add_shock, periods_per_year=periods_per_year), found, shocks)
        cleaned = remove_shocks(y, extended)
        if not found or np.count_nonzero(cleaned == cleaned) < min_count:
            break
        shocks = extended
    if _are_frequent(shocks, len(y)):
        typical_size = compute_median(np.abs([shock.size for shock in shocks]))
        shocks = [shock for shock in shocks if abs(shock.size) > 3 * typical_size]
    shocks.sort(key=lambda shock: shock.start)
    if shocks and shocks[-1].kind in (COLLAPSE, SURGE) and np.isnan(y[shocks[-1].stop :]).all():
        shocks[-1] = replace(shocks[-1], last_size=shocks[-1].last_size or shocks[-1].size)
    return [shock for shock in shocks if not _is_seasonal(shock, shocks, period, periods_per_year)]


def _get_window(periods_per_year: int) -> int:
    """Return the number of observations that define a level: 3 months, 7 weeks or 19 days."""
    return max(3, round(sqrt(periods_per_year)))


def _select_kind(duration: int, size: float, periods_per_year: int) -> str:
    """Name a temporary deviation. A spike lasts at most 1 month, 2 weeks or 8 days."""
    return SPIKE if duration < max(2, _get_window(periods_per_year) // 2) else SURGE if size > 0 else COLLAPSE


def _are_frequent(shocks: list[Shock], length: int) -> bool:
    """Whether there are so many shocks that they belong to the series' distribution."""
    return len(shocks) > 4 + length // 40 or sum(shock.kind != SPIKE for shock in shocks) > 3 + length // 400


def _add_shock(shocks: list[Shock], new: Shock, periods_per_year: int) -> list[Shock]:
    """Return `shocks` with `new`, which absorbs those within it and joins a similar adjacent one."""
    others = []
    for old in shocks:
        is_adjacent = max(old.start - new.stop, new.start - old.stop) <= periods_per_year // 50
        if is_adjacent and old.size * new.size > 0 and LEVEL_SHIFT not in (old.kind, new.kind):
            largest, last = max(old, new, key=lambda s: abs(s.size)), max(old, new, key=lambda s: s.stop)
            start = min(old.start, new.start)
            kind = _select_kind(last.stop - start, new.size, periods_per_year)
            new = Shock(kind, start, last.stop, largest.peak, largest.size, last.last_size)
        elif old.kind == new.kind == LEVEL_SHIFT and old.start == new.start:
            new = replace(new, size=old.size + new.size)
        elif not new.start <= old.start < new.stop:
            others.append(old)
    return [*others, new]


def _is_seasonal(shock: Shock, shocks: list[Shock], period: int, periods_per_year: int) -> bool:
    """Whether a similar shock lies one cycle away, as when a seasonal peak is new or the series is short."""
    for other in shocks:
        distance = abs(other.start - shock.start)
        is_cycle = distance == period or abs(distance - periods_per_year) < periods_per_year / 50
        if distance > 1 and is_cycle and other.kind == shock.kind and 0.5 < other.size / shock.size < 2:
            return True
    return False


@dataclass(frozen=True, eq=False)
class _Pass:
    scores: ShockScores
    y: Floats
    period: int
    periods_per_year: int
    transform: Transform
    episodes: dict[int, Shock | None] = field(default_factory=dict)  # by onset position

    @property
    def length(self) -> int:
        return len(self.scores.indices)

    @property
    def window(self) -> int:
        return _get_window(self.periods_per_year)

    @cached_property
    def unit_scores(self) -> ShockScores | None:
        return compute_shock_scores(self.transform.invert(self.y), self.period)

    def find_shocks(self) -> list[Shock]:
        """Return the strongest shock and, if it is a spike in a long series, other spikes far from it."""
        strengths = self._compute_strengths()
        shocks: list[Shock] = []
        for position, strength in strengths.items():
            index = self.scores.indices[position]
            if any(shock.start - self.window <= index < shock.stop + self.window for shock in shocks):
                continue
            if shocks and (self.length < 100 or not self.scores.is_spike(position)):
                break
            shock = self._classify(position, sorted(strengths))
            if shock and self._is_material(shock, strength) and self._is_confirmed(shock, strength):
                shocks.append(shock)
                if shock.kind != SPIKE:
                    break
        return shocks

    def _compute_strengths(self) -> dict[int, float]:
        """Return the strengths over 1 by position, highest score first."""
        scores = self.scores
        degrees_of_freedom = self.length - self.period * (len(self.y) >= 2 * self.period)
        critical_value = 3.4 + 0.2 * log(self.length) + 20 / max(8, degrees_of_freedom)
        sizes = scores.compute_sizes() / critical_value
        positions = np.flatnonzero(sizes > 1)
        return {
            position: strength
            for position in positions[np.argsort(-sizes[positions])][:MAX_CANDIDATE_COUNT].tolist()
            if (strength := sizes[position] / max(1, scores.compute_local_scale(position))) > 1
        }

    def _classify(self, position: int, candidates: list[int]) -> Shock:
        """Return the earliest episode that explains `position`, or else a spike or a level shift there."""
        scores, index = self.scores, int(self.scores.indices[position])
        is_spike = scores.is_spike(position)
        for onset in candidates[: candidates.index(position) + 1]:
            if onset < position and abs(scores.changes[onset]) < 3 * scores.change_scale:
                continue
            if onset not in self.episodes:
                self.episodes[onset] = self._trace_episode(onset)
            episode = self.episodes[onset]
            # A shift just after an episode is its recovery.
            if episode and episode.stop >= index + (onset == position or is_spike):
                return episode
        if is_spike:
            before, value, after = scores.adjusted[position - 1 : position + 2]
            return Shock(SPIKE, index, index + 1, index, value - (before + after) / 2)
        size = float(scores.shift_sizes[position])
        if _select_kind(self.length - position, size, self.periods_per_year) == SPIKE:
            return Shock(SPIKE, index, int(scores.indices[-1]) + 1, index, size)
        return Shock(LEVEL_SHIFT, index, index + 1, index, size)

    def _trace_episode(self, onset: int) -> Shock | None:
        """Follow a deviation from `onset` back to the earlier level. Return None if it stays."""
        scores, window, indices = self.scores, self.window, self.scores.indices
        sign = np.sign((scores.spike_scores if scores.is_spike(onset) else scores.shift_scores)[onset])
        baseline = compute_median(scores.adjusted[max(0, onset - window) : onset])
        deviations = sign * (scores.adjusted - baseline)
        noise = scores.innovation_scale * max(1, scores.compute_local_scale(onset))
        limit = int((indices <= indices[onset] + MAX_EPISODE_YEARS * self.periods_per_year).sum())
        path = deviations[onset:limit]
        is_recovered = path < np.maximum(RECOVERED_SHARE * np.maximum.accumulate(path), 2 * noise)
        if is_recovered[0] or not (is_recovered.any() or limit == self.length):
            return None
        start, stop = onset, onset + int(np.append(is_recovered, True).argmax())
        peak = onset + int(deviations[onset:stop].argmax())
        # Include a gradual onset, and the last part of the recovery.
        while start > max(1, onset - window) and deviations[start - 1] > 4 * noise:
            start -= 1
        while stop < limit and deviations[stop] > (2 if stop > onset + 1 else 4) * noise:
            following = deviations[stop + 1 : stop + 1 + 2 * window]
            if following.size and compute_median(following) > deviations[stop] - noise:
                break
            stop += 1
        depth, duration = deviations[peak], int(indices[stop - 1] - indices[start]) + 1
        if depth < 3 * scores.compute_forecast_scale(duration):  # the series could have drifted back
            return None
        kind = _select_kind(duration, sign, self.periods_per_year)
        shock = Shock(kind, int(indices[start]), int(indices[stop - 1]) + 1, int(indices[peak]), sign * depth)
        if stop < self.length:
            return shock
        last, earlier = deviations[-1], deviations[max(peak, self.length - 1 - 2 * window)]
        if last > 0.7 * depth or earlier - last < 4 * noise:
            return None
        return replace(shock, last_size=sign * last)

    def _is_material(self, shock: Shock, strength: float) -> bool:
        is_final = shock.stop > self.scores.indices[-1]
        is_reversed = shock.kind != LEVEL_SHIFT and not is_final
        min_size = MIN_LOG_SIZE
        if shock.kind == SPIKE and is_reversed:
            min_size /= 3
        elif is_final and self.scores.persistence == 1:  # in a random walk, most jumps are permanent
            min_size, strength = 3 * MIN_LOG_SIZE, min(strength, DECISIVE_STRENGTH)
        is_large = self.transform.power != 0 or abs(shock.size) > min_size or strength > DECISIVE_STRENGTH
        age = self.scores.indices[-1] - shock.start
        is_settled = age >= 2 * self.window and self.scores.persistence < 1 and self._is_credible_shift(shock)
        return is_large and (is_reversed or is_settled or strength > MIN_UNREVERSED_STRENGTH)

    def _is_credible_shift(self, shock: Shock) -> bool:
        """On logs, the small values of a series with additive noise look like level shifts."""
        is_distorted = self.transform.power == 0 and has_additive_noise(np.exp(self.y), 1)
        return shock.kind == LEVEL_SHIFT and not is_distorted

    def _is_confirmed(self, shock: Shock, strength: float) -> bool:
        """Whether `shock` also stands out in the data's units; logs exaggerate the noise of small values."""
        nearby = self.y[max(0, shock.peak - 10) : shock.peak + 11]
        larger, typical = self.y[shock.peak] + max(0, -shock.size), compute_median(nearby[nearby == nearby])
        is_small = np.less(*self.transform.invert(np.array([larger, typical])) * [2, 1])
        is_lasting = shock.kind == COLLAPSE or self._is_credible_shift(shock)  # a season can hide these
        is_decisive = strength > (MIN_UNREVERSED_STRENGTH if is_lasting else DECISIVE_STRENGTH)
        if self.transform.power == 1 or (is_decisive and not is_small):
            return True
        if (scores := self.unit_scores) is None:
            return False
        start, stop = np.searchsorted(scores.indices, [shock.start, shock.stop + (shock.kind != LEVEL_SHIFT)])
        sizes = scores.compute_sizes()[start:stop]
        local_scale = scores.compute_local_scale(start + int(sizes.argmax()))
        return bool(sizes.max() > CONFIRMATION_THRESHOLD * local_scale)
