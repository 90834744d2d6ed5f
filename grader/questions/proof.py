"""Proves a question by marking its own keys and typical mistakes, variant after variant."""

from collections.abc import Iterator
from typing import Any

from grader.answers import Mark, Outcome
from grader.questions.asked import (
    AskedQuestion,
    ChoicePart,
    ChooseAllPart,
    FormulaPart,
    MatchPart,
    Part,
    QuantityPart,
)
from grader.questions.asking import ask, ask_companion, ask_every_form
from grader.questions.content import Question
from grader.questions.files import ContentError
from grader.questions.marking import mark_part
from grader.questions.markup import faults_in
from grader.questions.numbers import show_quantity
from grader.questions.scope import Scope

# Finds a fault that one attempt in twenty would meet more than 99 times in 100, and takes a few seconds.
DEFAULT_VARIANTS = 100
# These are not Markdown, so in them `kernel[grid](x)` is no link.
PLAIN_TEXTS: dict[str, Any] = {
    "title": True,
    "parts": {"__all__": {"options": {"__all__": {"text"}}, "rows": True}},
}


def prove(question: Question, variants: int) -> int:
    """Returns the number of variants proved, or raises ContentError for the first that fails."""
    varies = question.variables or question.base
    seeds = [None, *range(variants)] if varies else [None]
    scope = Scope(question.path, {}, question.files)
    for asked in ask_every_form(question, None):
        _prove_texts(asked, scope.at("companion") if asked.is_companion else scope)
    proved: set[Part] = set()
    for seed in seeds:
        try:
            _prove_parts(ask(question, seed), scope, proved)
            if question.companion:
                _prove_parts(ask_companion(question, seed), scope.at("companion"), proved)
        except ContentError as error:
            variant = "the reference variant" if seed is None else f"the variant of seed {seed}"
            raise ContentError(error.path, error.field, f"{error.problem} Found in {variant}.") from error
    return len(seeds)


def _prove_texts(asked: AskedQuestion, scope: Scope) -> None:
    fields = asked.model_dump(exclude=PLAIN_TEXTS)
    parts = {f"parts.{index}": part for index, part in enumerate(fields.pop("parts"))}
    for field, value in (fields | parts).items():
        for text in _texts_in(value):
            for _, fault in faults_in(text):
                raise scope.at(field).fault(fault)


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)


def _prove_parts(asked: AskedQuestion, scope: Scope, proved: set[Part]) -> None:
    """A part that depends on few of the variables is the same in many variants."""
    for index, part in enumerate(asked.parts):
        if part in proved:
            continue
        proved.add(part)
        if isinstance(part, QuantityPart | FormulaPart):
            _prove_typed(part, scope.at("parts", index))
        elif isinstance(part, ChoicePart | ChooseAllPart | MatchPart):
            _prove_options(part, scope.at("parts", index))


def _prove_typed(part: QuantityPart | FormulaPart, scope: Scope) -> None:
    # The key goes in as the page shows it, so that copying the worked solution earns the marks.
    mark = mark_part(part, part.key_text)
    if mark.outcome is not Outcome.CORRECT:
        raise scope.at("key").fault(f"The key, {part.key_text}, is marked {_describe(mark)}.")
    for index, typed in enumerate(_typed_mistakes(part)):
        mistake = part.mistakes[index]
        mark = mark_part(part, typed)
        if (mark.outcome, mark.diagnosis) != (mistake.outcome, mistake.name):
            problem = f"The mistake {mistake.name}, {typed}, is marked {_describe(mark)}."
            raise scope.at("mistakes", index, "value").fault(problem)


def _typed_mistakes(part: QuantityPart | FormulaPart) -> list[str]:
    if isinstance(part, QuantityPart):
        return [show_quantity(mistake.value, part.unit) for mistake in part.mistakes]
    return [mistake.value for mistake in part.mistakes]


def _prove_options(part: ChoicePart | ChooseAllPart | MatchPart, scope: Scope) -> None:
    texts = [option.text for option in part.options]
    for text in texts:
        if texts.count(text) > 1:
            field = "pairs" if isinstance(part, MatchPart) else "options"
            raise scope.at(field).fault(f"Two options read the same: {text!r}.")
    mark = mark_part(part, part.key)
    if mark.outcome is not Outcome.CORRECT:
        raise scope.fault(f"The key is marked {_describe(mark)}.")


def _describe(mark: Mark) -> str:
    if mark.outcome is Outcome.UNREADABLE:
        return f"unreadable ({mark.message})"
    return f"{mark.outcome}, as {mark.diagnosis}" if mark.diagnosis else mark.outcome
