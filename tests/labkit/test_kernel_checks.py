"""The checks name the smallest shape that fails, and a mistake only if the outputs show it."""

import math
from dataclasses import replace

import pytest
import torch
from torch.nn import functional

from grader.problems.folders import problems_in
from labkit.kernels.library_calls import counting_library_calls
from labkit.kernels.tally import Tally
from labkit.problems.arrays import draw_inputs
from labkit.problems.checking import check_solutions
from labkit.problems.definition import Case
from labkit.problems.locally import HereAndNow
from labkit.problems.reference import module_of
from labkit.problems.stages import BrokenProblemError, Stages
from tests.m3 import in_pytorch

SOFTMAX, NORM, ATTENTION = map(problems_in().get, ["softmax", "add_rms_norm", "decode_attention"])


class InThisProcess(HereAndNow):
    """It sees library calls, and needs no Triton."""

    def __init__(self, function):
        self.function = function

    def ask(self, name, arrays, **options):
        with counting_library_calls(tally := Tally(__file__)):
            self.function(*arrays)
        return tally.to_json()


def check(problem, function):
    [result] = check_solutions([problem], "", Stages(InThisProcess(function), None, HereAndNow()))
    return result


def writing(function):
    return lambda *tensors: tensors[-1].copy_(function(*(each.float() for each in tensors[:-1])))


def padded(x):
    return functional.pad(x, (0, 2 ** math.ceil(math.log2(x.shape[1])) - x.shape[1]))


def attention(q, keys, values, scale=None, repeat=torch.repeat_interleave):
    keys, values = (repeat(each, q.shape[1] // keys.shape[1], 1) for each in (keys, values))
    return functional.scaled_dot_product_attention(q[:, :, None], keys, values, scale=scale)[:, :, 0]


def attention_less(shift):
    def attend(q, keys, values):
        keys, values = (each.repeat_interleave(q.shape[1] // keys.shape[1], 1) for each in (keys, values))
        scores = q[:, :, None] @ keys.mT / q.shape[2] ** 0.5
        powers = (scores - shift(scores)).exp()
        return (powers @ values / powers.sum(-1, keepdim=True))[:, :, 0]

    return writing(attend)


def past_the_end(x, out):
    in_pytorch.softmax(x, out)
    out.as_strided([1], [1], out.numel()).zero_()


def norm(x, residual, gains, eps=1e-6):
    return functional.rms_norm(x + residual, gains.shape, gains, eps)


MISTAKES = [
    (SOFTMAX, lambda x, out: x.softmax(1), "rows=1, width=1, in fp32", "Nothing was written"),
    (SOFTMAX, writing(lambda x: x.exp() / x.exp().sum(1, True)), "logits", "first subtract"),
    (SOFTMAX, writing(lambda x: padded(x).softmax(1)[:, : x.shape[1]]), "width=13", "Load them as -inf"),
    (SOFTMAX, writing(lambda x: x.softmax(0)), "rows=1, width=8", "down the columns"),
    (
        SOFTMAX,
        lambda x, out: out[:, :4096].copy_(x.softmax(1)[:, :4096]),
        "width=12289",
        "gap is at [0, 4096]",
    ),
    (SOFTMAX, lambda x, out: torch.softmax(x[:999], 1, out=out[:999]), "rows=70000", "store only 1% "),
    (SOFTMAX, writing(lambda x: x.softmax(1).bfloat16()), "in fp32", "precision may be lost"),
    (SOFTMAX, past_the_end, "rows=1, width=1", "past the end"),
    (SOFTMAX, lambda x, out: out.copy_(x.sub_(1).softmax(1)), "rows=1, width=1", "changed one of its inputs"),
    (NORM, writing(lambda x, r, g: norm(x, r, g) / g), "width=1,", "gains are left out"),
    (NORM, writing(lambda x, r, g: norm(x, 0, g)), "rows=1", "residual is left out"),
    (NORM, writing(lambda x, r, g: norm(x, r, g, 1e-5)), "rows=", "epsilon is 1e-5"),
    (NORM, module_of(NORM.reference).add_rms_norm, "in fp16, with a value of 300", "squares overflow fp16"),
    (ATTENTION, writing(lambda *given: attention(*given, scale=1)), "tokens=16", "not scaled"),
    (
        ATTENTION,
        writing(lambda *given: attention(*given, repeat=lambda each, times, _: each.repeat(1, times, 1, 1))),
        "query_heads=4, kv_heads=2",
        "Use h // group",
    ),
    (ATTENTION, writing(lambda q, k, v: attention(q, k[:, :, :2048], v[:, :, :2048])), "4099", "first block"),
    (ATTENTION, attention_less(lambda scores: 0), "with", "first subtract the largest"),
    (ATTENTION, attention_less(lambda scores: scores.amax(-1, True).clamp(min=0)), "with", "never under 0"),
]


@pytest.mark.parametrize(("problem", "function", "where", "said"), MISTAKES, ids=[it[3] for it in MISTAKES])
def test_a_mistake_is_named_at_the_smallest_shape(problem, function, where, said):
    result = check(problem, function)
    assert (result.status, where in result.message, said in result.message) == ("wrong", True, True), result


def test_a_mistake_that_fits_the_first_failure_by_chance_is_not_named():
    """At a width of 1, subtracting the mean gives zeros too."""
    message = check(NORM, lambda x, residual, gains, out: out.zero_()).message
    assert "width=1, in fp32. 1 of 1 values are wrong" in message


def test_naming_a_mistake_does_not_wait_for_the_largest_case():
    sizes = []

    def down_the_columns(x, out):
        sizes.append(x.numel())
        out.copy_(x.softmax(0))

    message = check(SOFTMAX, down_the_columns).message
    assert "column" in message
    assert max(sizes) < max(math.prod(case.sizes) for case in [*SOFTMAX.cases, SOFTMAX.counted])


def test_a_hidden_case_gives_away_neither_its_shape_nor_its_values():
    def wrong_at_5000(x, out):
        out.copy_(x.softmax(1) + (x.shape[1] == 5000))

    assert check(SOFTMAX.public, wrong_at_5000).status == "correct"
    assert check(SOFTMAX, wrong_at_5000).message == "A hidden case fails, in fp32."


@pytest.mark.parametrize("problem", [SOFTMAX, NORM, ATTENTION], ids=lambda problem: problem.id)
def test_honest_rounding_is_within_each_tolerance_but_a_library_is_no_kernel(problem):
    result = check(problem, getattr(in_pytorch, problem.id))
    assert (result.status, result.counts.is_own_kernel, result.doubt) == ("correct", False, "")


def test_a_library_call_counts_in_whichever_case_it_is_made():
    def chatty(x, out):
        in_pytorch.softmax(x.clone() if x.shape[1] == 13 else x, out)

    assert "clone" in check(SOFTMAX, chatty).counts.library_names


def test_views_and_allocations_are_free_and_handing_the_elements_to_numpy_is_not():
    x = torch.ones(4, 8)
    with counting_library_calls(tally := Tally(__file__)):
        torch.empty_like(x).view(8, 4).T[1:].unsqueeze(0).expand(2, -1, -1)
        x.contiguous().reshape(32).float()
        torch.zeros(4)
        assert (tally.library_calls, tally.stored.total()) == ([], 16)
        x.numpy()
    assert tally.library_calls == ["numpy"]


@pytest.mark.parametrize(("body", "said"), [("1 / 0", "ZeroDivisionError"), ("return x", "stores nothing")])
def test_a_reference_that_fails_is_not_the_candidates_fault(body, said):
    with pytest.raises(BrokenProblemError, match=said):
        check(replace(SOFTMAX, reference=f"def softmax(x, out): {body}"), in_pytorch.softmax)


@pytest.mark.parametrize(
    ("problem", "sizes", "formula"),
    [
        (SOFTMAX, [2, 5], lambda x: x.softmax(1)),
        (NORM, [2, 5], norm),
        (ATTENTION, [2, 6, 2, 9, 16], attention),
    ],
    ids=["softmax", "norm", "attention"],
)
def test_the_reference_is_each_problems_formula(problem, sizes, formula):
    inputs = [each.double() for each in draw_inputs(problem, Case(sizes), "fp32", "seed")]
    out = torch.empty_like(inputs[0])
    getattr(module_of(problem.reference), problem.id)(*inputs, out)
    assert torch.allclose(out, formula(*inputs))
