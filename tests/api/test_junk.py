"""Values that generators seldom make, put in each place of a request that is otherwise right."""

import json

import pytest

from tests.api.examples import CHECKS, IS_SQLITE, operations_of

HUGE = 10**30
JUNK_TEXT = ["", "\0", "-1", "0", str(HUGE), "9" * 5000, "²", "a:b:c"]
JUNK_JSON = [
    None,
    "a\0b",
    "\ud800",
    "x" * 30_000,
    HUGE,
    -HUGE,
    [[]],
    ["\0", "\ud800"],
    {"\ud800\0": 1},
    {"\ud800\0": "\ud800\0"},
    {"\ud800\0": []},
    {"ridge": "\ud800\0"},
    {"ridge": {"\ud800\0": "\ud800\0"}},
]
JUNK_IN_ADDRESSES = ["%00", str(HUGE), "9" * 5000, "%ED%A0%80"]
if IS_SQLITE:
    JUNK_TEXT, JUNK_JSON, JUNK_IN_ADDRESSES = [str(HUGE)], [HUGE, -HUGE], [str(HUGE)]


def requests_with_junk(schema, example):
    """Each is what to send in place of a part of the example."""
    operation = example.operation
    for parameter in operation.query:
        yield from ({"params": {parameter.name: junk}} for junk in JUNK_TEXT)
    if example.media_type == "application/json":
        shape = operation.definition.raw["requestBody"]["content"]["application/json"]["schema"]
        fields = schema.raw_schema["components"]["schemas"][shape["$ref"].split("/")[-1]]["properties"]
        bodies = JUNK_JSON + [example.body | {field: junk} for field in fields for junk in JUNK_JSON]
        yield from ({"data": text} for text in ["{", b"\xff", "1e999", *map(json.dumps, bodies)])


def rightful_headers(example, credentials):
    return next(
        headers for headers in credentials.values() if example.call(headers=headers).status_code < 300
    )


def test_junk_in_a_query_or_a_body_gets_a_reply_that_the_schema_describes(schema, examples, credentials):
    for name, operation in operations_of(schema).items():
        example = examples.case(name, operation)
        headers = rightful_headers(example, credentials)
        for junk in requests_with_junk(schema, example):
            example.call_and_validate(headers=headers, checks=CHECKS, **junk)


def test_junk_in_an_address_is_refused_as_the_schema_describes(schema, examples, credentials):
    for name, operation in operations_of(schema).items():
        headers = rightful_headers(examples.case(name, operation), credentials)
        for parameter in operation.path_parameters:
            for junk in JUNK_IN_ADDRESSES:
                case = examples.case(name, operation)
                case.path_parameters[parameter.name] = junk
                reply = case.call_and_validate(headers=headers, checks=CHECKS)
                assert reply.status_code in {400, 404} or reply.json()["results"] == [], name


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Accept": "text/csv"}, 406),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_a_wrong_header_is_refused_as_the_schema_describes(schema, examples, credentials, headers, status):
    case = examples.case("appeals_create", operations_of(schema)["appeals_create"])
    reply = case.call_and_validate(headers=credentials["candidate"] | headers, checks=CHECKS, data="{}")
    assert reply.status_code == status


def test_each_rate_limit_is_in_the_schema_with_its_retry_after(schema, examples, credentials, settings):
    settings.UPLOADS_PER_HOUR = settings.PROOFS_PER_DAY = 1
    for name in ["labs_runs_create", "labs_submissions_create", "runs_proofs_create"]:
        case = examples.case(name, operations_of(schema)[name])
        assert case.call_and_validate(headers=credentials["candidate"], checks=CHECKS).status_code == 429


def test_a_fault_inside_a_list_is_reported_under_its_field(schema, examples, credentials):
    case = examples.case("answers_marks_create", operations_of(schema)["answers_marks_create"])
    case.body = {"seen": None, "ticked": ["a", None]}
    reply = case.call(headers=credentials["reviewer"])
    assert reply.json() == {"ticked": ["[1] This field may not be null."]}
