"""The far end of `benchmarks.harness.Peer`: one JSON request a line in, one answer a line out."""

import importlib
import json
import sys
import time

answers, sys.stdout = sys.stdout, sys.stderr  # whatever a peer prints must not pass for an answer
for line in sys.stdin:
    if request := json.loads(line):
        module, setup = request[0].split(":")
        task = getattr(importlib.import_module(f"benchmarks.peers.{module}"), setup)(*request[1])
        answer = None
    else:
        start = time.perf_counter()
        result = task()
        answer = [time.perf_counter() - start, result]
    print(json.dumps(answer), file=answers, flush=True)
