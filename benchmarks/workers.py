"""An experiment on two worker processes against one."""

from functools import partial

from joblib.externals.loky import get_reusable_executor

from benchmarks._inputs import SEED
from benchmarks.harness import Table, race, ratio_row
from ibayes.datasets import SceneSource
from ibayes.evaluation import Runner, run_matching

SEQUENCES, TARGET = 8, 1.7


def run() -> list[Table]:
    experiment = partial(run_matching, SceneSource("cat"), "grid", seed=SEED, options={"upright": True})
    runners = Runner(workers=2), Runner(workers=1)
    for runner in runners:  # starts the processes, which joblib keeps for the next experiment
        experiment(sequences=4, length=3, runner=runner)
    two, one = race(*(partial(experiment, sequences=SEQUENCES, runner=runner) for runner in runners), warm=False)
    get_reusable_executor(reuse=True).shutdown()  # or this process would wait five minutes for them to time out
    task = f"`run_matching`, {SEQUENCES} sequences of `cat`, workers started"
    row = [task, *ratio_row(task, "", two, one, TARGET)[2:]]
    return [Table("workers", ("Task", "Two workers", "One worker", "Ratio", "Target"), [row])]
