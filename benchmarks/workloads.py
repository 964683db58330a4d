"""Inputs and timers that the benchmarks share."""

import subprocess
import sys
import time

import duckdb
import numpy as np

duckdb.execute("SET enable_progress_bar = false")


def labels(n, groups, skew=0.0, seed=0, follow=0.7):
    """Truth and clusters: most items `follow` their class. Sizes fall as rank^-skew."""
    rng, shares = np.random.default_rng(seed), np.arange(1, groups + 1) ** -float(skew)
    truth, other = rng.choice(groups, (2, n), p=shares / shares.sum())
    return truth, np.where(rng.random(n) < follow, truth, other)


def scored_links(n):
    """n items in entities of 3, and n links with a score each, of which 80% are right."""
    rng = np.random.default_rng(0)
    truth = np.arange(n) // 3
    left = rng.integers(n, size=n)
    is_right = rng.random(n) < 0.8
    sibling = (truth[left] * 3 + rng.integers(3, size=n)) % n
    right = np.where(is_right, sibling, rng.integers(n, size=n))
    return truth, left, right, rng.normal(is_right * 2.0)


def covers(n, seed=0):
    """Lists of 10 to 200 members, each item in 1 to 3. Clusters keep 70% of their class."""
    rng = np.random.default_rng(seed)
    members = rng.permutation(np.arange(n).repeat(rng.integers(1, 4, n)))
    ends = rng.integers(10, 201, len(members) // 10).cumsum()
    moved = np.flatnonzero(rng.random(len(members)) < 0.3)
    others = members.copy()
    others[moved] = members[rng.permutation(moved)]
    parts = (np.split(side, ends[ends < len(members)]) for side in (members, others))
    return [[list(dict.fromkeys(group.tolist())) for group in side] for side in parts]


def records(n):
    """SQL for n rows in a third as many entities, of which 70% follow their entity."""
    truth = f"(hash(range) % {n // 3})::BIGINT"
    pred = f"if(hash(range, 1) % 10 < 7, {truth}, (hash(hash(range)) % {n // 3})::BIGINT)"
    return f"SELECT {truth} AS truth, {pred} AS pred FROM range({n})"


def best_time(work, budget=3.0):
    """The least time of several runs, or of one if it takes longer than the budget."""
    times = []
    while sum(times) < budget and len(times) < 2000:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def race(ours, *peers, rounds=3):
    """Take turns, so that a slow spell of the machine falls on both."""
    times = [[best_time(work, 0.7) for work in (ours, *peers)]]
    while len(times) < rounds and max(times[0]) < 10:
        times.append([best_time(work, 0.7) for work in (ours, *peers)])
    return np.min(times, axis=0)


def seconds(time):
    if time >= 1:
        return f"{time:.3g} s"
    return f"{time * 1e3:.3g} ms" if time >= 1e-3 else f"{time * 1e6:.3g} µs"


def generated(n):
    """SQL for n rows of an id, one of 20 classes as text, and one of 30 clusters."""
    return (
        "SELECT 'item' || range AS id, 'cell_type_' || hash(range) % 20 AS truth, "
        "if(hash(range, 1) % 10 < 7, hash(range) % 20, hash(range, 2) % 30)::INT AS pred "
        f"FROM range({n})"
    )


def write_file(path, n):
    duckdb.execute(f"COPY ({generated(n)}) TO '{path}'")
    return str(path)


def run(*args):
    subprocess.run([sys.executable, *args], check=True, capture_output=True)


def cost(*args):
    """A Python process's output, seconds and peak megabytes. It runs under a small parent,
    because a child inherits its parent's peak.
    """
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command, start = [sys.executable, "-c", script, sys.executable, *args], time.perf_counter()
    *output, kibibytes = subprocess.check_output(command, stderr=subprocess.DEVNULL).splitlines()
    return output, time.perf_counter() - start, int(kibibytes) * 1024 / 1e6


def table(headers, rows):
    print("\n|", " | ".join(headers), "|\n|---|" + "--:|" * (len(headers) - 1))
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
