"""The decorator that makes a stage's function a Prefect task."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.utilities.annotations import quote

P = ParamSpec("P")
R = TypeVar("R")


def door(run_name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """`run_name` is a format string over the function's parameters.

    Arguments are quoted, or Prefect would walk through every item of a benchmark in search of futures.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        as_task: Any = task(task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False)(function)

        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            return cast(R, as_task(*map(quote, args), **{name: quote(value) for name, value in kwargs.items()}))

        return call

    return decorate
