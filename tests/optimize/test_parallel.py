import os
import threading

import pytest
from threadpoolctl import ThreadpoolController, threadpool_limits

from ufldl.optimize import parallel


class LikeMKL(threading.local):
    """A BLAS whose limit holds only for the thread that set it."""

    user_api, prefix, filepath, num_threads = "blas", "libmkl_rt", "libmkl_rt.so", 4

    def set_num_threads(self, count):
        self.num_threads = count

    def info(self, **_):
        return {"user_api": self.user_api, "num_threads": self.num_threads}


def with_libraries(monkeypatch, *libraries):
    controller = ThreadpoolController().select(user_api="none")
    controller.lib_controllers = list(libraries)
    monkeypatch.setattr(parallel, "_blas", lambda: controller)


def test_each_worker_holds_its_own_blas_to_one_thread(monkeypatch):
    with_libraries(monkeypatch, mkl := LikeMKL())
    assert parallel.map_blocks(lambda _: mkl.num_threads, 8, 1) == [1] * 8
    assert mkl.num_threads == 4


def test_blocks_within_blocks_do_not_wait_for_each_other():
    def total(rows):
        return sum(parallel.map_blocks(lambda inner: rows.start * inner.stop, 3, 1))

    with parallel.same_threads():
        assert parallel.map_blocks(total, 5, 1) == [0, 6, 12, 18, 24]


def test_an_error_leaves_no_work_going_on_in_the_shared_threads():
    begun, ended = [], []

    def work(rows):
        begun.append(rows.start)
        try:
            return 1 / rows.start + sum(range(100_000))
        finally:
            ended.append(rows.start)

    with parallel.same_threads():
        with pytest.raises(ZeroDivisionError):
            parallel.map_blocks(work, 200, 1)
        so_far = sorted(ended)
    assert sorted(begun) == so_far


def test_the_earliest_error_is_raised_even_if_a_later_one_comes_sooner(monkeypatch):
    with_libraries(monkeypatch, LikeMKL())
    later_has_failed = threading.Event()

    def work(rows):
        if rows.start == 1:
            assert later_has_failed.wait(30)
            raise IndexError("block 1")
        if rows.start == 5:
            later_has_failed.set()
            raise ValueError("block 5")

    with pytest.raises(IndexError, match="block 1"):
        parallel.map_blocks(work, 8, 1)


def test_ctrl_c_in_a_later_block_is_not_hidden_by_an_earlier_error(monkeypatch):
    monkeypatch.setattr(parallel, "usual_threads", lambda: 2)
    begun, helper_is_busy, interrupted = [], threading.Event(), threading.Event()

    def work(rows):
        begun.append(rows.start)
        if rows.start == 0:
            assert helper_is_busy.wait(30)
        elif rows.start == 1:
            helper_is_busy.set()
            assert interrupted.wait(30)
            raise ValueError("block 1")
        else:
            interrupted.set()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        parallel.map_blocks(work, 40, 1)
    assert sorted(begun) == [0, 1, 2]


def test_every_core_takes_a_block_and_the_caller_takes_the_first(monkeypatch):
    with_libraries(monkeypatch, mkl := LikeMKL())
    together = threading.Barrier(4, timeout=30)

    def work(rows):
        together.wait()
        return threading.get_ident(), mkl.num_threads

    threads, limits = zip(*parallel.map_blocks(work, 4, 1), strict=True)
    assert threads[0] == threading.get_ident() and len(set(threads)) == 4
    assert limits == (1, 1, 1, 1)


def test_blas_gets_its_threads_back_however_short_the_work():
    parallel.usual_threads()  # which loads every BLAS
    with threadpool_limits(2):
        for _ in range(200):
            parallel.map_blocks(bool, 2, 1)
        assert parallel.usual_threads() == 2


@pytest.mark.parametrize(("setting", "cores"), [("3", 3), ("5,2", 5), ("", 7), ("0", 7)])
def test_omp_num_threads_holds_with_a_blas_that_cannot_be_asked(monkeypatch, setting, cores):
    with_libraries(monkeypatch)
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    monkeypatch.setattr(os, "cpu_count", lambda: 7)
    assert parallel.usual_threads() == cores
