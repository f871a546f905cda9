"""usage: in_process.py JOB PROFILE. Prints the microseconds that the job takes through the Python module."""

import sys
import time
import warnings

import profkit

job, path = sys.argv[1:]
jobs = {
    "top": lambda profile: profile.top(),
    "hide": lambda profile: profile.hide(function="e$").top(),
    "tree": lambda profile: profile.tree(),
    "diff": lambda profile: profkit.diff(profile, profkit.load(path)),
    "sql": lambda profile: profile.sql("SELECT count(*) FROM functions"),
    "save": lambda profile: profile.save("out.pb.gz"),
}
warnings.simplefilter("ignore")
start = time.perf_counter()
jobs[job](profkit.load(path, eager=job == "save"))
print(round(1e6 * (time.perf_counter() - start)))
