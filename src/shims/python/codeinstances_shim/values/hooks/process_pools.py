"""Has each job of a `ProcessPoolExecutor` or a `multiprocessing` pool take its name along to the worker."""

from __future__ import annotations

from ...replace import replace
from ..children import name_child
from ..digest import digest
from ..named_job import NamedJob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def install(module: Any) -> None:
    if hasattr(module, "ProcessPoolExecutor"):
        _name_single_jobs(module.ProcessPoolExecutor)
    else:
        _name_pool_jobs(module.Pool)


def _name_single_jobs(executor_class: Any) -> None:
    native = executor_class.submit

    def submit(executor: object, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        return native(executor, NamedJob(name_child("job"), function), *args, **kwargs)

    replace(executor_class, "submit", submit)


def _name_pool_jobs(pool_class: Any) -> None:
    native_apply, native_generate = pool_class.apply_async, pool_class._guarded_task_generation

    def apply_async(pool: object, func: Any, *args: Any, **kwargs: Any) -> Any:
        return native_apply(pool, NamedJob(name_child("job"), func), *args, **kwargs)

    def generate_tasks(*args: Any) -> Iterator[Any]:
        name = name_child("job")
        tasks = native_generate(*args)
        return ((job, index, NamedJob(digest(name, index), function), *rest) for job, index, function, *rest in tasks)

    replace(pool_class, "apply_async", apply_async)
    replace(pool_class, "_guarded_task_generation", generate_tasks)
