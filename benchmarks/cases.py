"""The share of generated series, by kind, whose default forecast is plausible.

    python -m benchmarks.cases [KIND ...] --count 100 --first-seed 0 --verbose

Each series has a random frequency, length, magnitude, noise and shock. A forecast is plausible if, for a year
(three for yearly data), its median is within 25% of the expected value and its 95% interval within a factor
of 2.5, or of the kind's own limit.
"""

import argparse

import numpy as np

from core.base.frequency import Frequency
from core.base.panel import Cutoffs, Panel
from core.base.series import Series
from core.models.options import ModelOptions
from core.models.registry import MODELS

MAX_MEDIAN_ERROR, MAX_BOUND_RATIO = 0.25, 2.5
FREQUENCIES = {"monthly": 0.5, "quarterly": 0.25, "yearly": 0.1, "weekly": 0.08, "daily": 0.07}


class Case:
    """A history of `cycles`, which are years (three for yearly data), and one more cycle to forecast."""

    def __init__(self, seed, cycles=(3, 11), frequency=None):
        self.rng = rng = np.random.default_rng(seed)
        self.frequency = Frequency.from_name(
            frequency or rng.choice([*FREQUENCIES], p=[*FREQUENCIES.values()])
        )
        self.cycle = max(3, self.frequency.periods_per_year)
        self.length = max(16, round(rng.uniform(*cycles) * self.cycle))
        self.times = np.arange(self.length + self.cycle) / self.cycle
        self.dates = self.frequency.shift(np.datetime64("1990-01-01"), np.arange(len(self.times)))
        self.level, self.noise_scale = 10 ** rng.uniform(-1, 7), rng.uniform(0.01, 0.07)
        amplitude = rng.uniform(0.1, 0.4) * (rng.random() < 0.7 and self.cycle > 3)
        season = amplitude * np.sin(2 * np.pi * (self.times + rng.random()))
        self.expected = self.level * np.exp(season + rng.uniform(-0.02, 0.08) * self.times)
        self.errors = rng.normal(0, self.noise_scale, self.length)  # observed less expected, on logs
        self.is_scored = np.ones(self.cycle, bool)
        self.max_bound_ratio, self.other_values = MAX_BOUND_RATIO, []

    def draw_index(self, min_cycles, max_cycles):
        """Return an index that is between `min_cycles` and `max_cycles` before the end."""
        return max(4, self.length - max(2, round(self.rng.uniform(min_cycles, max_cycles) * self.cycle)))

    def compute_forecast(self):
        """Return the quantiles over the expected values, shape (step_count, 7), and the outliers."""
        values, dates = self.expected[: self.length] * np.exp(self.errors), self.dates[: self.length]
        rows = enumerate([values, *self.other_values])
        panel = Panel(tuple(Series(str(key), "value", self.frequency, dates, row) for key, row in rows))
        forecaster = MODELS["blend"].build_forecaster(ModelOptions()).fit(panel)
        forecast = forecaster.predict(Cutoffs(np.array([0]), np.array([self.length - 1])), self.cycle)
        ratios = forecast.distribution.compute_quantiles()[0] / self.expected[self.length :, None]
        return ratios[self.is_scored], forecast.details[0].outliers


def generate_clean(seed):
    return Case(seed)


def generate_linear_growth(seed):
    case = Case(seed, (2, 5))
    case.expected = case.level * (case.times + case.rng.uniform(0.02, 0.5))
    case.errors *= case.expected[case.cycle] / case.expected[: case.length] / 2
    return case


def generate_linear_decline(seed):
    case = Case(seed, (2, 5))
    case.expected = case.level * (case.times[-1] * case.rng.uniform(1.2, 2) - case.times)
    case.errors *= case.expected[-1] / case.expected[: case.length]
    return case


def generate_compound_growth(seed):
    case = Case(seed, (1.5, 5))
    case.expected *= case.rng.uniform(1.2, 2.2) ** case.times
    return case


def generate_past_collapse(seed):
    case = Case(seed, (5, 12))
    start, duration = case.draw_index(2.5, 4.5), round(case.rng.uniform(0.5, 2) * min(case.cycle, 365))
    case.errors[start : start + duration] += np.log(np.linspace(case.rng.uniform(0.02, 0.4), 0.9, duration))
    return case


def generate_recent_spike(seed):
    case = Case(seed)
    age = case.rng.integers(1, case.cycle + 1)
    case.errors[-age] += case.rng.choice([-1, 1, 1]) * case.rng.uniform(0.6, 1.6)
    case.max_bound_ratio *= 1 if age > 1 else 3  # a final spike may last
    return case


def generate_level_shift(seed, cycles=(1, 2.5)):
    case = Case(seed)
    case.expected[case.draw_index(*cycles) :] *= np.exp(case.rng.choice([-1, 1]) * case.rng.uniform(0.35, 1))
    return case


def generate_recent_level_shift(seed):
    case = generate_level_shift(seed, (0.3, 1))
    case.max_bound_ratio *= 1.5  # the shift may reverse
    return case


def generate_typed_zeros(seed):
    case = Case(seed)
    count = max(1, round(case.length * case.rng.uniform(0.02, 0.12)))
    case.errors[case.rng.choice(case.length, count)] = -np.inf
    return case


def generate_two_cycles(seed):
    case = Case(seed, (2, 2.1), "monthly")
    season = np.exp(case.rng.normal(0, 0.08, 12))
    season[-2:] *= case.rng.uniform([1, 1.6], [1.5, 3])
    case.expected = case.level * np.resize(np.roll(season, case.rng.integers(12)), len(case.times))
    return case


def generate_daily_season(seed):
    case = Case(seed, (2, 5), "daily")
    months = case.dates.astype("M8[M]")
    is_high = (months.astype(int) - case.rng.integers(12)) % 12 < 2
    case.expected = case.level * np.where(is_high, case.rng.uniform(1.4, 2.5), 1)
    case.expected *= np.where(np.arange(len(months)) % 7 > 4, case.rng.uniform(0.5, 1), 1)
    case.is_scored = (case.dates - months)[case.length :].astype(int) % 27 > 3  # not at the season's edges
    return case


def generate_unrelated_column(seed):
    case = Case(seed)
    rebased = np.where(np.arange(case.length) < case.draw_index(0.5, 2.5), 1, case.rng.choice([0.1, 1.1, 3]))
    case.other_values = [1000 * rebased * 1.05 ** case.times[: case.length]]
    case.max_bound_ratio = np.exp(0.05 + 6 * case.noise_scale)
    return case


KINDS = {
    name.removeprefix("generate_"): item for name, item in globals().items() if name.startswith("generate_")
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", choices=KINDS)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="describe each implausible forecast")
    arguments = parser.parse_args()
    for kind in arguments.kinds or KINDS:
        plausible_count, biases = 0, []
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
            case = KINDS[kind](seed)
            ratios, outliers = case.compute_forecast()
            medians = ratios[:, 3]
            biases.append(medians[-1] - 1)
            is_bounded = 1 / case.max_bound_ratio < ratios.min() and ratios.max() < case.max_bound_ratio
            if is_bounded and np.abs(medians - 1).max() < MAX_MEDIAN_ERROR:
                plausible_count += 1
            elif arguments.verbose:
                print(
                    f"  seed {seed}, {case.length} {case.frequency.adjective}, noise {case.noise_scale:.3f}:"
                    f" median {medians.min():.2f} to {medians.max():.2f},"
                    f" bounds {ratios.min():.2f} to {ratios.max():.2f}",
                    *(f"({item.kind}, {item.first_date} to {item.last_date})" for item in outliers[:2]),
                )
        print(f"{kind:20}{plausible_count / arguments.count:5.0%}, bias {np.mean(biases):+.1%}", flush=True)


if __name__ == "__main__":
    main()
