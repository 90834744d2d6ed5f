import ast
import gc
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.syntax import parse_expression, parse_module


@pytest.fixture
def _threads_switch_in_each_collection():
    def let_another_thread_run(phase, info):
        time.sleep(0.001)

    thresholds = gc.get_threshold()
    gc.set_threshold(500, 10**6)
    gc.callbacks.append(let_another_thread_run)
    yield
    gc.callbacks.remove(let_another_thread_run)
    gc.set_threshold(*thresholds)


@pytest.mark.usefixtures("_threads_switch_in_each_collection")
@pytest.mark.parametrize("parse", [parse_module, parse_expression])
def test_threads_can_parse_at_once(parse):
    source = str([[number, [number]] for number in range(300)])

    def parse_at_depth(depth):
        return parse_at_depth(depth - 1) if depth else parse(source)

    with ThreadPoolExecutor(4) as threads:
        trees = list(threads.map(parse_at_depth, range(12)))
    assert {ast.unparse(tree) for tree in trees} == {source}
