"""Every benchmark, or those named: python -m tests.bench [NAME ...]"""

import os
import sys

# These would hold back the peer's matrix products, and every start-up.
for name in [name for name in os.environ if name.startswith(("OPENBLAS_", "PYTHONDONTWRITE"))]:
    del os.environ[name]


def main():
    from tests.bench import accuracy, awkward, keys, loading, processes, search, using

    benchmarks = {
        "search": search.run,
        "million": search.run_million,
        "awkward": awkward.run,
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
    if unknown := set(sys.argv[1:]) - set(benchmarks):
        sys.exit(
            f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(benchmarks)}."
        )
    for name in sys.argv[1:] or benchmarks:
        print(f"\n== {name}", flush=True)
        benchmarks[name]()


if __name__ == "__main__":
    main()
