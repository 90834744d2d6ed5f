from hypothesis import given
from hypothesis import strategies as st

from tests.repeats import repeats_among, shape_of

SENT = st.dictionaries(st.integers(0, 8), st.integers(1, 5), min_size=1)


@given(st.dictionaries(st.text("abc", max_size=3), SENT))
def test_every_statement_is_still_sent(statements):
    kept = statements.keys() - repeats_among(statements)
    assert set().union(*(statements[test] for test in kept)) == set().union(*statements.values())


def test_the_busier_of_two_alike_is_left_out_unless_the_databases_may_disagree_on_it():
    statements = {"a.py::test_busy": {1: 9}, "a.py::test_quiet": {1: 1, 2: 1}, "a.py::test_sorting": {1: 20}}
    assert repeats_among(statements) == ["a.py::test_busy"]


def test_a_statement_keeps_its_shape_whatever_its_numbers():
    assert shape_of("INSERT INTO a VALUES (%s, NULL), (%s, %s)") == shape_of("INSERT INTO a VALUES (%s, %s)")
    assert shape_of("WHERE a IN (%s, %s) LIMIT 21") == shape_of("WHERE a IN (%s) LIMIT 1")
    assert shape_of("ORDER BY a NULLS LAST") != shape_of("ORDER BY a")
    assert shape_of("WHERE (a IS NULL)") != shape_of("WHERE (a IS NOT NULL)")
