import os
import threading

import pytest
from threadpoolctl import ThreadpoolController

from ufldl.optimize.bookkeeping import parallel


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


@pytest.mark.parametrize(("setting", "cores"), [("3", 3), ("5,2", 5), ("", 7), ("0", 7)])
def test_omp_num_threads_holds_with_a_blas_that_cannot_be_asked(monkeypatch, setting, cores):
    with_libraries(monkeypatch)
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    monkeypatch.setattr(os, "cpu_count", lambda: 7)
    with parallel.cores_to_ourselves() as found:
        assert found == cores
