"""Random sequences of steps, each compared with the model.

`LEDGER_MINUTES=20 pytest tests/ledger/test_machine.py -s` goes on for that long from a random seed, and counts what
happened. `LEDGER_SEED` gives the first seed. A failure ends with its steps, to be pasted into `test_sequences.py`.
"""

import os
import secrets
import time
from collections import Counter
from itertools import count

import pytest
from hypothesis import seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.ledger.machine import LedgerMachine

pytestmark = pytest.mark.slow

MINUTES = float(os.environ.get("LEDGER_MINUTES", 0))
FIRST_SEED = int(os.environ.get("LEDGER_SEED", secrets.randbits(32) if MINUTES else 0))
ROUND = settings(max_examples=15 if MINUTES else 3, stateful_step_count=80 if MINUTES else 35)
ACTS = {"save", "restore", "join", "split", "bulk", "rename", "merge", "delete", "add", "undo", "assign", "overlap"}
ACTS |= {"decide", "declare", "redeclare", "undeclare"}
FEWEST_STEPS, MOST_STEPS = 120, 1000  # of a short run, which goes on until each of those acts has succeeded


def test_the_product_agrees_with_the_model(files):
    outcomes, deadline = Counter(), time.monotonic() + 60 * MINUTES
    for number in count(FIRST_SEED):
        print(f"LEDGER_SEED={number}")
        run_state_machine_as_test(seed(number)(lambda: LedgerMachine(outcomes)), settings=ROUND)
        steps = sum(times for (act, _), times in outcomes.items() if act != "seen")
        untried = ACTS - {act for act, outcome in outcomes if not outcome.startswith("refused")}
        if time.monotonic() > deadline and steps >= (MOST_STEPS if untried else FEWEST_STEPS):
            break
    for (act, outcome), times in sorted(outcomes.items()):
        print(f"{times:6} {act}: {outcome}")
    print(f"{steps:6} steps")
    assert not untried
