"""Chapter 5: how well a method matches and detects.

An *experiment* (`run_matching`, `run_detection`, ...) runs a method on random sequences and returns a `Table`. A
*summary* (`summarise_matching`, ...) turns that into figures with bootstrap intervals. `Results` holds the tables of
chapter 5's own experiments, which ship with the package.
"""

from ibayes.evaluation.comparison import thesis_table
from ibayes.evaluation.errors import NodeErrors, node_errors, object_size, pck, point_errors, weighted_error
from ibayes.evaluation.experiments import run_cross_validation, run_detection, run_locating, run_matching
from ibayes.evaluation.intervals import Estimate, bootstrap, bootstrap_sequences
from ibayes.evaluation.lambdas import lambda_values, run_lambda
from ibayes.evaluation.parallel import Runner
from ibayes.evaluation.report import make_report
from ibayes.evaluation.roc import RocCurve, roc_curve
from ibayes.evaluation.runs import Run
from ibayes.evaluation.store import Results
from ibayes.evaluation.summaries import (
    detection_curve,
    error_by_position,
    sequence_errors,
    summarise_detection,
    summarise_lambda,
    summarise_locating,
    summarise_matching,
)
from ibayes.evaluation.table import Table
from ibayes.evaluation.thesis import thesis_runs

__all__ = [
    "Estimate",
    "NodeErrors",
    "Results",
    "RocCurve",
    "Run",
    "Runner",
    "Table",
    "bootstrap",
    "bootstrap_sequences",
    "detection_curve",
    "error_by_position",
    "lambda_values",
    "make_report",
    "node_errors",
    "object_size",
    "pck",
    "point_errors",
    "roc_curve",
    "run_cross_validation",
    "run_detection",
    "run_lambda",
    "run_locating",
    "run_matching",
    "sequence_errors",
    "summarise_detection",
    "summarise_lambda",
    "summarise_locating",
    "summarise_matching",
    "thesis_runs",
    "thesis_table",
    "weighted_error",
]
