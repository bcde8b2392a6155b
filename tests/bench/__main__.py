"""The table in docs/performance.md or, by name, other benchmarks."""

import argparse
import os
from importlib import import_module

TABLE = "search", "specialists", "one-row", "commands"
PARTS = {
    "search": "search.run",
    "search-all": "search.run",
    "specialists": "search.run_specialists",
    "one-row": "search.run_one_row",
    "commands": "commands.run",
    "sweep": "sweep.run",
    "slow": "sweep.run_slow",
    "app": "keys.run",
    "app-million": "keys.run_million",
    "loading": "loading.run",
    "accuracy": "accuracy.run",
    "suspects": "accuracy.run_suspects",
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS)
    parser.add_argument("--against", metavar="CHECKOUT", help="time its commands beside ours")
    parser.add_argument("--seed", type=int, default=0, help="other tables for sweep and commands")
    asked = parser.parse_args()
    # These would hold back the peer's matrix products, and every start-up.
    for name in [name for name in os.environ if name.startswith(("OPENBLAS_", "PYTHONDONTWRITE"))]:
        del os.environ[name]

    rows = []
    for name in asked.parts or TABLE:
        print(f"\n== {name}", flush=True)
        module, function = PARTS[name].split(".")
        options = {
            "commands": (asked.seed, asked.against),
            "sweep": (asked.seed,),
            "search-all": (1,),
        }
        found = getattr(import_module(f"tests.bench.{module}"), function)(*options.get(name, ()))
        if name in TABLE:
            rows += found
    if rows:
        print("\n| Job | Against | Result |\n|---|---|--:|")
        print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n")


if __name__ == "__main__":
    main()
