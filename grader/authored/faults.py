"""Finds what is wrong with a module, and says where."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.evidence.parsing import decode
from grader.evidence.strict_json import UNSTORABLE
from grader.problems.folders import read_problem
from grader.questions import ContentError, Module
from grader.questions.bank import MODULE_FILE
from grader.questions.content import QuestionFile
from grader.questions.files import PROBLEMS_FOLDER, line_of, read_content, read_text
from grader.questions.markup import faults_in
from labkit.problems import problem_folders

MAX_MESSAGE_LENGTH = 2000


@dataclass(frozen=True)
class Fault:
    file: str
    line: int
    # Empty if the whole file is at fault.
    field: str
    message: str


def located(errors: Iterable[ContentError], folder: Path) -> list[Fault]:
    """With each file's path within the folder."""
    return [
        Fault(
            each.path.relative_to(folder).as_posix(),
            line_at_fault(each),
            _storable(each.field),
            _storable(each.problem),
        )
        for each in errors
    ]


def line_at_fault(error: ContentError) -> int:
    is_found_by_field = error.field and not error.line and error.path.is_file()
    return line_of(decode(error.path.read_bytes()), error.field) if is_found_by_field else error.line or 1


def _storable(text: str) -> str:
    """A message may quote anything that its author wrote."""
    return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text[:MAX_MESSAGE_LENGTH])


def faults_of_each_file(folder: Path) -> Iterator[ContentError]:
    """Loading a module stops at its first fault. This finds those of the files that can be read alone."""
    questions = [path for path in sorted(folder.glob("*.yaml")) if path.name != MODULE_FILE]
    for path in (*questions, *problem_folders(folder / PROBLEMS_FOLDER)):
        try:
            read_problem(path) if path.is_dir() else read_content(path, QuestionFile)
        except ContentError as error:
            yield error


def faults_of_lessons(module: Module) -> Iterator[ContentError]:
    for lesson in module.lessons:
        yield from faults_of_text(module.folder / f"{lesson.id}.md", lesson.body)


def faults_of_text(path: Path, markdown: str) -> Iterator[ContentError]:
    """`markdown` has lost any blank lines that its file begins with."""
    written = read_text(path)
    skipped = written.count("\n", 0, len(written) - len(written.lstrip()))
    for line, fault in faults_in(markdown, is_lesson=True):
        yield ContentError(path, "", fault, skipped + line)
