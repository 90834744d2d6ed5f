"""Schemathesis: whatever is sent, the reply is one that the schema describes.

For a longer run: `API_EXAMPLES=100 pytest tests/api/test_conformance.py`.
"""

import os
from collections import Counter

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.api.examples import CHECKS, operations_of

EXAMPLES_PER_OPERATION = int(os.environ.get("API_EXAMPLES", "12"))
ROLES = ["candidate", "reviewer"]
MOSTLY = st.sampled_from([True, True, True, False])


@st.composite
def cases(draw, operation, example):
    """Made up from the schema or against it, then mostly given real ids so that it reaches the view."""
    case = draw(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]))
    for name, real in example.path_parameters.items():
        if draw(MOSTLY):
            case.path_parameters[name] = real
    if isinstance(case.body, dict) and draw(MOSTLY):
        case.body |= {field: real for field, real in example.body.items() if draw(st.booleans())}
    return case


def fuzz(operation, example, credentials):
    """Each role sends every request, since making one up takes as long as answering it."""
    statuses = {who: Counter() for who in ROLES}

    @settings(
        max_examples=EXAMPLES_PER_OPERATION, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(cases(operation, example))
    def check(case):
        for who, seen in statuses.items():
            seen[case.call_and_validate(headers=credentials[who], checks=CHECKS).status_code] += 1

    check()
    return statuses


def test_every_operation_succeeds_for_someone_as_the_schema_says(schema, examples, credentials):
    refused = {}
    for name, operation in operations_of(schema).items():
        replies = [
            examples.case(name, operation).call_and_validate(headers=headers, checks=CHECKS)
            for headers in credentials.values()
        ]
        if min(reply.status_code for reply in replies) >= 300:
            refused[name] = [reply.text for reply in replies]
    assert not refused


def test_generated_requests_get_replies_that_the_schema_describes(schema, examples, credentials):
    statuses = [
        fuzz(operation, examples.case(name, operation), credentials)
        for name, operation in operations_of(schema).items()
    ]

    for who in ROLES:
        succeeded = sum(min(seen[who]) < 300 for seen in statuses)
        # About half are the other role's. If far fewer succeed, the requests no longer get past the door.
        assert succeeded > 0.4 * len(statuses), who
