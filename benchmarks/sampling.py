"""Resampling against `particles`, Metropolis against emcee, and PMC against pypmc."""

import math
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import RATIO_HEADER, Peer, Table, duration, race, ratio_row
from benchmarks.peers.mixture import log_density
from ibayes import sampling
from ibayes._types import Array

TARGET = sampling.two_modes()
MIXTURE = [part.tolist() for part in (TARGET.weights, TARGET.means, TARGET.covariances)]
DENSITY, BOX = log_density(*MIXTURE), sampling.bounding_box(TARGET)

N_CHAINS, N_STEPS, BURN_IN = 32, 2000, 200
SHARE_ERROR, N_RUNS = 0.02, 40
PYPMC_COMPONENTS = 8  # with 2 or 4, its error is larger


def resample_rows(rows: list[Array], scheme: str, rng: np.random.Generator) -> None:
    for weights in rows:
        sampling.resample(weights, scheme, rng)


def resampling_rows(path: Path) -> list[list[str]]:
    """Small sets are timed many at a time, all different, so that the processor cannot learn their branches."""
    rng, table = np.random.default_rng(0), []
    with Peer("particles") as peer:
        for n_weights, n_sets, target in [(1_000_000, 1, 2), (400, 500, 1)]:
            rows = sampling.normalise_weights(rng.standard_normal((n_sets, n_weights)))
            np.save(path, rows)
            for scheme in sampling.SCHEMES:
                peer.switch("resampling:resample", str(path), scheme)
                ours, theirs = race(partial(resample_rows, list(rows), scheme, rng), peer, seconds=0.6)
                task = f"Resampling, {scheme}, {n_weights:,} weights"
                table.append(ratio_row(task, "`particles`", ours / n_sets, theirs / n_sets, target))
    return table


def metropolis_rows(path: Path) -> list[list[str]]:
    """The time for 1,000 effective samples of the slower coordinate, with every chain in the larger mode."""
    start = sampling.gaussian(TARGET.means[1], TARGET.covariances[1]).sample(N_CHAINS, rng=0)

    def run(step_size: float) -> Array:
        return sampling.run_chains(sampling.metropolis(DENSITY, start, step_size, rng=0), N_STEPS).samples

    def thousands(samples: Array) -> float:
        # A long step now and then reaches the other mode. Such a chain counts as an average one of those that stay.
        stayed = TARGET.component(samples.reshape(-1, 2)).reshape(N_STEPS, N_CHAINS).all(axis=0)
        return float(sampling.effective_chain_size(samples[BURN_IN:, stayed]).min() / stayed.mean() / 1000)

    # The usual rule for a step, 2.4 deviations over the root of the dimension, from the starting points alone.
    usual = 2.4 / math.sqrt(2) * start.std(axis=0).mean()
    cases = [(usual, "StretchMove", 2), (usual, "DEMove", 2), (sampling.THESIS_STEP_SIZE, "StretchMove", None)]
    table = []
    with Peer("emcee") as peer:
        for step_size, move, target in cases:
            peer.switch("ensemble:walk", MIXTURE, start.tolist(), N_STEPS, move, str(path))
            ours, theirs = race(partial(run, step_size), peer, seconds=0, warm=False)
            times = ours / thousands(run(step_size)), theirs / thousands(np.load(path))
            task = f"Metropolis, step {step_size:.1f}, 1,000 effective samples"
            table.append(ratio_row(task, f"emcee, `{move}`", *times, target))
    return table


def our_shares(n_particles: int) -> list[float]:
    rng = np.random.default_rng(0)
    runs = (sampling.pmc(DENSITY, BOX, sampling.THESIS_WINDOWS, n_particles, rng) for _ in range(N_RUNS))
    return [sampling.first_mode_share(TARGET, sampling.run_particles(run)) for run in runs]


def fewest_particles(shares: Callable[[int], list[float]]) -> int:
    """The first of 300, 400, 500... particles with which the RMS error of the share is at most SHARE_ERROR."""
    for n_particles in range(300, 3000, 100):
        if np.sqrt(np.mean(np.subtract(shares(n_particles), TARGET.weights[0]) ** 2)) <= SHARE_ERROR:
            return n_particles
    raise RuntimeError("the error in the mode share does not come down")


def pmc_row() -> list[str]:
    with Peer("pypmc") as peer:

        def their_shares(n_particles: int) -> list[float]:
            sizes = n_particles, len(sampling.THESIS_WINDOWS), N_RUNS, PYPMC_COMPONENTS
            peer.switch("adaptive:mode_shares", MIXTURE, BOX.low.tolist(), BOX.high.tolist(), *sizes).time()
            return peer.result

        n_ours, n_theirs = fewest_particles(our_shares), fewest_particles(their_shares)
        ours, theirs = race(partial(our_shares, n_ours), peer, warm=False)
    task = f"PMC, mode share to {SHARE_ERROR} RMS, {n_ours} particles"
    return ratio_row(task, f"pypmc, {n_theirs} particles", ours / N_RUNS, theirs / N_RUNS, 2)


def scaling_table() -> Table:
    """Whole runs on (3.15), the target's own time included."""

    def tasks(n: int) -> list[Callable[[], object]]:
        weights = rng.random(n)
        return [
            partial(sampling.resample, weights, rng=rng),
            lambda: sampling.importance_sample(DENSITY, BOX, n, rng),
            lambda: sampling.run_particles(sampling.blind_smc(TARGET, n, rng)),
            lambda: sampling.run_particles(sampling.pmc(DENSITY, BOX, sampling.THESIS_WINDOWS, n, rng)),
        ]

    rng, sizes = np.random.default_rng(0), [100, 10_000, 1_000_000]
    rows = [[f"{n:,}", *map(duration, race(*tasks(n), seconds=0.3, warm=False))] for n in sizes]
    return Table("particles", ("Particles", "`resample`", "`importance_sample`", "`smc`", "`pmc`, five rounds"), rows)


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "exchange.npy")
        rows = [*resampling_rows(path), *metropolis_rows(path), pmc_row()]
    return [Table("sampling", RATIO_HEADER, rows), scaling_table()]
