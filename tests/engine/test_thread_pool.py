"""Parallel kernels: every row is done once, whatever the threads get up to."""

import multiprocessing
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from animalcule import kernel
from animalcule.engine.jit.parallel import sharing_kernel
from animalcule.engine.jit.thread_pool import share, sparing_a_core


@sharing_kernel
def visit(visits, rows, block_of, forbidden):
    for row in rows:
        if row == forbidden:
            raise ValueError("forbidden row")
        visits[row] += 1
        block_of[row] = rows.start


def visit_at_random(seed, jobs):
    rng = np.random.default_rng(seed)
    visits, expected, block_of = np.zeros((3, 3000), np.int64)
    for job in range(jobs):
        start, stop = sorted(rng.integers(0, 3001, 2).tolist())
        blocks = share(range(start, stop), int(rng.integers(1, 500)), int(rng.integers(1, 9)))
        visit(visits, blocks, block_of, -1)
        expected[start:stop] += 1
        assert np.array_equal(visits, expected)
        if job % 100 == 0:
            time.sleep(0.002)  # long enough for the helpers to fall asleep


def test_each_row_is_done_once_before_the_call_returns():
    visit_at_random(0, 3000)


def test_so_it_is_while_cores_are_spared_and_given_back():
    with ThreadPoolExecutor(1) as pool:
        visiting = pool.submit(visit_at_random, 1, 500)
        while not visiting.done():
            with sparing_a_core():
                time.sleep(0.001)
            time.sleep(0.001)
        visiting.result()


def test_simulations_on_several_threads_may_want_the_crew_at_once():
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(visit_at_random, range(3), [500] * 3))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_child_goes_on_with_the_blocks_that_its_parent_made():
    visits, block_of = np.zeros((2, 1000), np.int64)
    blocks = share(range(1000), 10, 4)
    visit(visits, blocks, block_of, -1)

    def go_on():
        visit(visits, blocks, block_of, -1)
        assert (visits == 2).all()
        assert share(range(1000), 10, 4) == blocks
        visit_at_random(0, 20)

    child = multiprocessing.get_context("fork").Process(target=go_on, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_the_cuts_between_blocks_ignore_the_thread_count():
    cuts = np.zeros((3, 10_000), np.int64)
    for block_of, threads in zip(cuts, (1, 2, 100), strict=True):
        visit(np.zeros(10_000, np.int64), share(range(10_000), 16, threads), block_of, -1)
    assert (cuts == np.arange(10_000) // 160 * 160).all()


@pytest.mark.parametrize("row", [0, 500, 999])
def test_an_error_in_any_block_reaches_the_caller_and_the_crew_works_on(row):
    visits, block_of = np.zeros((2, 1000), np.int64)
    with pytest.raises(ValueError, match="forbidden row"):
        visit(visits, share(range(1000), 10, 4), block_of, row)
    visit_at_random(row, 20)


@kernel
def countdown(number):
    print("count", number)
    return countdown(number - 1) + 1 if number else 0


def test_a_kernel_called_by_another_may_call_itself(capsys):
    assert kernel(lambda: countdown(1))() == 1
    assert capsys.readouterr().out == "count 1\ncount 0\n"


@kernel
def greet():
    print("hello")


def test_a_kernel_called_by_another_may_print(capsys):
    kernel(lambda: greet())()
    assert capsys.readouterr().out == "hello\n"
