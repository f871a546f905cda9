"""Which function leads in each tenth of a second? usage: timeline.py PERF_SCRIPT_FILE"""

import sys

import profkit


def main(path: str) -> None:
    samples = profkit.load(path).hide(kind="kernel").samples().to_pandas()
    samples["second"] = (samples["time"] - samples["time"].min()) // 100_000_000 / 10
    counts = samples.groupby(["second", "function"]).size().rename("samples").reset_index()
    print(counts.loc[counts.groupby("second")["samples"].idxmax()].to_string(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
