"""One module for each benchmark: `show_night.py` is `Tools/bench show-night`.

A module has a docstring, whose first line says what it measures, and a function
`run(options: Options, scratch: Path) -> Iterable[Table | Goal]`. It keeps its files in `scratch`,
which is removed afterwards, and raises `BenchmarkError` when a system gives a wrong answer.
"""
