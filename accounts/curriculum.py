"""The content that this site has, installed or published, and what a cohort is offered of it."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from uuid import UUID

from django.conf import settings
from django.db.models import F, OuterRef, Subquery, UUIDField
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce

from accounts.models import PAPER_ID, AuthoredModule, Cohort, GradedItem, ItemType, Publication, Revision
from accounts.papers import paper_from
from grader.authored.loading import LoadedModule, load_files, number_in
from grader.curriculum import curriculum
from grader.labs.definitions import Lab, installed_lab, labs, problem_labs
from grader.questions import Bank, Module
from grader.questions.files import PROBLEMS_FOLDER
from labkit.problems import DEFINITION_FILE

# It bounds a process's memory. One that is dropped is read again when it is next wanted.
REVISIONS_CACHED = 128


def bank() -> Bank:
    """The modules that are installed: the built-in ones and the operator's."""
    return curriculum(settings.MODULE_DIRS)


@lru_cache(REVISIONS_CACHED)
def loaded(revision_id: UUID) -> LoadedModule:
    """A revision never changes, so no process need be told to forget one."""
    revision = Revision.objects.select_related("module").get(pk=revision_id)
    found = load_files(revision.read(), revision.module.slug)
    # Where an operator's private lab has replaced the built-in one, a teacher's module gets no lab.
    if found.module.lab and labs()[found.module.lab].folder:
        return replace(found, module=replace(found.module, lab=None))
    return found


def _published(content_ids: Iterable[str], at: datetime | None = None) -> list[LoadedModule]:
    """Of the teachers' modules that the ids belong to. With no such id, it asks the database nothing."""
    modules = AuthoredModule.objects.filter(pk__in=set(filter(None, map(number_in, content_ids))))
    revision: Combinable = F("published")
    if at:
        earlier = Publication.objects.filter(revision__module=OuterRef("pk"), created_at__lte=at).reverse()
        revision = Coalesce(Subquery(earlier.values("revision")[:1]), revision, output_field=UUIDField())
    return [loaded(each) for each in modules.values_list(revision, flat=True) if each]


def find_module(module_id: str) -> Module | None:
    if module_id in bank().modules:
        return bank().modules[module_id]
    return next((each.module for each in _published([module_id]) if each.module.id == module_id), None)


def find_lab(lab_id: str) -> Lab | None:
    """A lab, or a problem as the lab that grades it by itself."""
    return installed_lab(lab_id) or next((each.labs.get(lab_id) for each in _published([lab_id])), None)


def find_problem(problem_id: str) -> Lab | None:
    lab = problem_labs().get(problem_id) or find_lab(problem_id)
    return lab if lab and lab.is_problem else None


def definition_of(lab_id: str) -> Lab:
    """Of work that was handed in, which outlives its problem's place in a module."""
    return find_lab(lab_id) or _as_last_published(lab_id) or Lab.withdrawn(lab_id)


def _as_last_published(problem_id: str) -> Lab | None:
    if not (number := number_in(problem_id)):
        return None
    path = f"{PROBLEMS_FOLDER}/{problem_id.partition('-')[0]}/{DEFINITION_FILE}"
    having_it = Publication.objects.filter(revision__module=number, revision__manifest__has_key=path)
    last = having_it.last()
    return loaded(last.revision_id).labs.get(problem_id) if last else None


def _authored_in(cohort: Cohort, among: list[str]) -> list[LoadedModule]:
    """Read once for each copy of the cohort, so that a request sees one revision throughout."""
    ids = [each for each in (*cohort.module_ids, *cohort.paper_source_ids) if number_in(each)]
    ids = [each for each in ids if each not in bank().modules]
    if not ids:
        return []
    if cohort.authored_modules[0] != (asked := (ids, cohort.archived_at)):
        cohort.authored_modules = asked, [each for each in _published(*asked) if each.module.id in ids]
    return [each for each in cohort.authored_modules[1] if each.module.id in among]


def paper_for(cohort: Cohort) -> Module | None:
    """Even if the cohort has unticked it. There is none if the site has a module with the paper's id."""
    if not cohort.paper or PAPER_ID in bank().modules:
        return None
    ids = cohort.paper_source_ids
    installed = [each for each in bank().modules.values() if each.id in ids]
    return paper_from(cohort.paper, installed + [each.module for each in _authored_in(cohort, ids)])


def is_a_paper(item: GradedItem) -> bool:
    return item == GradedItem.exam(PAPER_ID) and PAPER_ID not in bank().modules


def suits_a_sitting(item: GradedItem) -> bool:
    """The paper and the problems do. A module's whole exam would fill one, and a lab takes days."""
    return is_a_paper(item) if item.type == ItemType.EXAM else item.id not in labs()


def whole_modules_for(cohort: Cohort) -> list[Module]:
    """With the questions that the cohort leaves out."""
    installed = [module for module in bank().modules.values() if _is_offered(module, cohort)]
    authored = [each.module for each in _authored_in(cohort, cohort.module_ids)]
    paper = paper_for(cohort) if PAPER_ID in cohort.module_ids else None
    return [*filter(None, [paper]), *installed, *authored]


def modules_for(cohort: Cohort) -> list[Module]:
    """The cohort's modules, each narrowed to the cohort's questions."""
    offered = whole_modules_for(cohort)
    narrowed = [narrowed_for(cohort, module) for module in offered]
    return [
        kept for whole, kept in zip(offered, narrowed, strict=True) if kept.questions or not whole.questions
    ]


def problems_for(cohort: Cohort) -> dict[str, Lab]:
    """The installed problems, and those of the cohort's own modules. Access says which of them are open."""
    authored = _authored_in(cohort, cohort.module_ids)
    return {name: lab for each in authored for name, lab in each.labs.items()} | problem_labs()


def lab_in(cohort: Cohort, lab_id: str) -> Lab | None:
    """A teacher's problem is found only in a cohort that has it, and as that cohort has it."""
    return installed_lab(lab_id) or problems_for(cohort).get(lab_id)


def _is_offered(module: Module, cohort: Cohort) -> bool:
    return (
        module.id in cohort.module_ids if module.is_optional else cohort.offers(module.id, module.is_private)
    )


def narrowed_for(cohort: Cohort, module: Module) -> Module:
    """Without the questions that the cohort leaves out. A paper has just those that were chosen for it."""
    omitted = [] if module.sources else cohort.omitted_question_ids
    return replace(module, questions=tuple(each for each in module.questions if each.id not in omitted))


def items_for(cohort: Cohort) -> list[GradedItem]:
    """In the order of the modules, each exam before its lab and its problems. Two modules may share a lab."""
    items = []
    for module in modules_for(cohort):
        items += [GradedItem.exam(module.id)] if module.has_exam else []
        items += map(GradedItem.lab, module.labs)
    return list(dict.fromkeys(items))


def labs_for(cohort: Cohort) -> list[Lab]:
    """Its labs, and then the problems that it grades by themselves."""
    offered = [item.id for item in items_for(cohort) if item.type == ItemType.LAB]
    ordered = dict.fromkeys([*(each for each in labs() if each in offered), *offered])
    return [lab for each in ordered if (lab := lab_in(cohort, each))]


def items_with(problem_id: str) -> list[GradedItem]:
    """Wherever on the site a problem can be handed in: by itself, and in each lab that lists it."""
    listing = [lab.id for lab in labs().values() if problem_id in lab.problems]
    return [GradedItem.lab(each) for each in dict.fromkeys([problem_id, *listing])]


def code_in(modules: Iterable[Module]) -> frozenset[str]:
    """The ids of their labs, of those labs' problems, and of the problems that follow their lessons."""
    ids = {name for module in modules for name in (*module.labs, *module.practice_problems)}
    return frozenset(ids.union(*(lab.problems for lab in labs().values() if lab.id in ids)))


def practised_in(cohort: Cohort) -> set[str]:
    """The ids of the problems that follow its lessons."""
    return {name for module in whole_modules_for(cohort) for name in module.practice_problems}


def offers(cohort: Cohort, item: GradedItem) -> bool:
    return any(
        item.id in ((module.id,) if item.type == ItemType.EXAM else module.labs)
        for module in whole_modules_for(cohort)
    )


def name_of(item: GradedItem) -> str:
    if is_a_paper(item):
        return "The paper"
    return f"{item.id.upper()} exam" if item.type == ItemType.EXAM else definition_of(item.id).code


def code_of(module_id: str) -> str:
    """A module's short name, for a column or a label."""
    return "Paper" if is_a_paper(GradedItem.exam(module_id)) else module_id.upper()
