"""Finds the benchmarks, runs the chosen ones and prints their tables."""

import importlib
import pkgutil
import sys
import time
from types import ModuleType

from . import benchmarks
from .disk import flush_milliseconds, scratch_folder
from .measure import BenchmarkError, progress
from .options import parse_options
from .table import Goal, summary


def discover() -> dict[str, ModuleType]:
    return {
        found.name.replace("_", "-"): importlib.import_module(f"{benchmarks.__name__}.{found.name}")
        for found in pkgutil.iter_modules(benchmarks.__path__)
    }


def main() -> int:
    modules = discover()
    summaries = {name: (module.__doc__ or "").split("\n")[0] for name, module in modules.items()}
    names, options = parse_options(summaries)
    goals: list[Goal] = []
    for name in names:
        started, flush = time.perf_counter(), flush_milliseconds()
        print(f"## {name}\n\n{summaries[name]}\n", flush=True)
        try:
            with scratch_folder() as scratch:
                for found in modules[name].run(options, scratch):
                    if isinstance(found, Goal):
                        goals.append(found)
                    else:
                        print(found.markdown(), flush=True)
        except (BenchmarkError, OSError) as error:
            print(f"bench: {name}: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
        print(f"A flush took {flush:.2f} ms before, and {flush_milliseconds():.2f} ms after.\n", flush=True)
        progress(f"{name} took {time.perf_counter() - started:.0f} s")
    if goals:
        print(f"## Targets\n\n{summary(goals).markdown()}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
