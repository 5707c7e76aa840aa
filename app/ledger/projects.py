"""Projects, which contracts, deliveries and serials belong to."""

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from app.core import audit
from app.core.actor import Actor
from app.core.errors import Fault
from app.core.i18n import N_
from app.core.paging import Page
from app.core.runtime import Runtime
from app.ledger import values
from app.ledger.book import Book, changing, reading
from app.ledger.echoes import echoing
from app.ledger.trail import PROJECT
from app.ledger.values import Code, Name, Paging, Request, given
from db.queries import projects
from db.queries.projects import Project

NO_CUSTOMER = Fault("CUSTOMER_NOT_FOUND", N_("No customer has the code {customerCode}."))


@echoing(Project)
class NewProject(Request):
    code: Code
    name: Name
    customer_code: Code | None = None


@echoing(Project)
class ProjectChange(Request):
    code: Code | UnsetType = UNSET
    name: Name | UnsetType = UNSET
    customer_code: Code | UnsetType | None = UNSET


class ProjectFilter(Paging):
    keyword: Name | None = None


async def search(runtime: Runtime, actor: Actor, wanted: ProjectFilter) -> Page[Project]:
    async with reading(runtime, actor) as book:
        keyword = values.keyword(wanted.keyword)
        found = await projects.find_projects(book.db, book.organization_id, keyword, wanted.page, wanted.size)
        return await book.page(projects.get_projects, found, wanted)


async def get(runtime: Runtime, actor: Actor, project_id: int) -> Project:
    async with reading(runtime, actor) as book:
        return await book.one(projects.get_projects, project_id)


async def create(runtime: Runtime, actor: Actor, new: NewProject) -> Project:
    async with changing(runtime, actor) as book:
        code, name = values.code(new.code, "code"), values.words(new.name, "name")
        customer_id = await _customer_id(book, new.customer_code)
        project_id = await projects.add_project(book.db, book.organization_id, code, name, customer_id)
        project = await book.one(projects.get_projects, project_id)
        await audit.record(book.db, actor, PROJECT.created(project_id, project))
    return project


async def update(runtime: Runtime, actor: Actor, project_id: int, change: ProjectChange) -> Project:
    async with changing(runtime, actor) as book:
        before = await book.one(projects.get_projects, project_id)
        wanted = replace(
            before,
            code=values.code(given(change.code, before.code), "code"),
            name=values.words(given(change.name, before.name), "name"),
            customer_id=await _customer_id(book, given(change.customer_code, before.customer_code)),
        )
        if wanted == before:
            return before
        await projects.update_project(book.db, wanted)
        after = await book.one(projects.get_projects, project_id)
        await audit.record(book.db, actor, PROJECT.updated(project_id, before, after))
    return after


async def _customer_id(book: Book, typed: str | None) -> int | None:
    if (code := values.keyword(typed)) is None:
        return None
    if (customer_id := await projects.hold_customer(book.db, book.organization_id, code)) is None:
        raise NO_CUSTOMER(field="customerCode", customerCode=code)
    return customer_id
