"""A limit on the cost of one fit. It counts operations, never time, so that results are reproducible.

Each filter estimates its own operation count, by a formula fitted roughly to its timings.
"""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import LogcastError
from ..base.jit import routine
from .order import Order

MAX_OPERATIONS = 40e9  # multiply-adds on `Float64x8`: about 20 seconds on a current core
MAX_DENIALS = 10  # a few come from long trial steps; more mean that the optimum is too expensive


class Budget(NamedTuple):
    """Each field has shape (1,), so that kernels can modify it."""

    remaining: Floats
    denial_count: Ints  # filter passes refused for the current model


class BudgetExceededError(LogcastError):
    def __init__(self, order: Order, length: int) -> None:
        super().__init__(order, length)  # as the arguments, so that the error can be pickled

    def __str__(self) -> str:
        order, length = self.args
        return (
            f"Fitting {order} to {length:,} periods exceeds the limit of {MAX_OPERATIONS / 1e9:.0f} billion"
            " operations (about 20 seconds). Set a later start, a shorter period or a smaller order."
        )


def create_budget(operation_count: float = math.inf) -> Budget:
    return Budget(np.array([operation_count]), np.zeros(1, np.int64))


@routine
def consume_budget(budget: Budget, operation_count: float, future_pass_count: int) -> bool:
    """Deduct `operation_count`, unless the remainder would not cover `future_pass_count` equal passes."""
    if operation_count * (1 + future_pass_count) > budget.remaining[0]:
        budget.denial_count[0] += 1
        return False
    budget.remaining[0] -= operation_count
    return True
