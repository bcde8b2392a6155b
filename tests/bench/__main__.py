"""Every benchmark, or those named: python -m tests.bench [quick | NAME ...]"""

import os
import sys
from functools import partial

QUICK = "search", "specialists", "sweep", "report", "pages", "app"

# These would hold back the peer's matrix products, and every start-up.
for name in [name for name in os.environ if name.startswith(("OPENBLAS_", "PYTHONDONTWRITE"))]:
    del os.environ[name]


def main():
    from tests.bench import (
        accuracy,
        awkward,
        features,
        keys,
        loading,
        processes,
        search,
        specialists,
        sweep,
        using,
        wide,
    )

    benchmarks = {
        "search": search.run,
        "million": search.run_million,
        "awkward": awkward.run,
        "specialists": specialists.run,
        "wide": wide.run,
        "sweep": sweep.run,
        "sweep-programs": sweep.run_programs,
        "features": features.run,
        "pages": features.run_pages,
        "evaluation": awkward.run_evaluations,
        "report": processes.run,
        "tune": processes.run_tuning,
        "app": keys.run,
        "app-million": keys.run_million,
        "loading": loading.run,
        "estimator": using.run_estimator,
        "predict": using.run_predict,
        "accuracy": accuracy.run,
        "suspects": accuracy.run_suspects,
    }
    if sys.argv[1:] == ["quick"]:
        quick = partial(search.run, [("concept", 2)]), partial(sweep.run, 12)
        benchmarks = {name: benchmarks[name] for name in QUICK}
        benchmarks["search"], benchmarks["sweep"] = quick
    elif unknown := set(sys.argv[1:]) - set(benchmarks):
        sys.exit(
            f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(benchmarks)}."
        )
    for name in [name for name in sys.argv[1:] if name != "quick"] or benchmarks:
        print(f"\n== {name}", flush=True)
        benchmarks[name]()


if __name__ == "__main__":
    main()
