"""The speed rows of docs/results.md: python -m benchmarks.speed WORK [ROW...] [--data DIR] [--scale S]

Each row runs in a process of its own, measures both sides, checks that their results are equal, and
prints a JSON line with the ratio and its peak memory. With --data, the folder that holds
wikidata-cqa/, the first rows use its test split; without, generated questions on the built-in KB.
The other rows use synthetic data at `scale` times the official size, or times 5 million rows of tables.
WORK keeps what they build.
"""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path

from benchmarks import speed_base, speed_model, speed_server, speed_store, speed_tables
from benchmarks.workbench import Figures, Workbench


def table_import(bench: Workbench) -> Figures:
    return speed_tables.table_import(bench.work, round(speed_tables.ROWS * bench.scale))


def table_queries(bench: Workbench) -> Figures:
    from benchmarks.speed_queries import queries  # pyarrow would add to every row's memory

    measured = queries(bench.work, round(speed_tables.ROWS * bench.scale))
    return {f"{query}: {name}": figure for query, figures in measured for name, figure in figures.items()}


ROWS = {
    row.__name__: row
    for row in (
        speed_model.adaptation,
        speed_model.meta_training,
        speed_model.predict,
        speed_store.execution,
        speed_store.vector_env,
        speed_store.rdf_import,
        speed_model.commands,
        speed_base.first_answer,
        speed_base.base_model,
        speed_base.wide_database,
        speed_server.server,
        table_import,
        table_queries,
        speed_store.kb_import,
        speed_store.large_store,
        speed_base.large_ask,
        speed_model.large_training,
        speed_model.retrieval,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("rows", nargs="*", help=", ".join(ROWS))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    if len(arguments.rows) == 1:
        figures = ROWS[arguments.rows[0]](
            Workbench(arguments.work, arguments.data, arguments.scale, arguments.device)
        )
        figures["benchmark_peak_gb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(
            json.dumps(
                {"row": arguments.rows[0]}
                | {name: float(f"{figure:.4g}") for name, figure in figures.items()}
            )
        )
    else:
        options = [
            f"--{name}={value}" for name in ("data", "scale", "device") if (value := getattr(arguments, name))
        ]
        for name in arguments.rows or ROWS:
            subprocess.run(
                [sys.executable, "-m", "benchmarks.speed", arguments.work, name, *options], check=True
            )
