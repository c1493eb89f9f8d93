import gc
import threading
import weakref

from clusterstudio.core.steps import Step, finish
from clusterstudio.data.read import read_file
from clusterstudio.data.waiting import promptly
from tests.data.tables import saved


def test_a_read_can_be_stopped_while_a_library_is_busy_and_goes_no_further():
    busy, free, ended, reached = *(threading.Event() for _ in range(3)), []

    def slow():
        try:
            busy.set()
            free.wait(60)
            yield Step("Reading rows")
            reached.append("the next step")
        finally:
            ended.set()

    work = promptly(slow())
    assert [next(work).stage for _ in range(2)] == ["Reading"] * 2 and busy.wait(60)
    work.close()
    free.set()
    assert ended.wait(60) and not reached


def test_a_table_is_freed_without_the_garbage_collector_which_the_window_seldom_runs(tmp_path):
    path, was_enabled = saved(tmp_path, "a,b\n1,2\n3,5\n9,1\n"), gc.isenabled()
    gc.disable()
    try:
        frame = weakref.ref(finish(read_file(path)).frame)
        for thread in threading.enumerate():
            if thread.name == "reader":
                thread.join()
        assert frame() is None
    finally:
        if was_enabled:
            gc.enable()
