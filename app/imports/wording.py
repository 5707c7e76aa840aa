"""Stored codes and params as sentences, with fields and types called what the reader calls them."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from app.core.errors import Fault, Params, Refusal, describe
from app.core.i18n import DEFAULT_LOCALE, N_, Locale, translate
from app.importers.declaration import Importer
from app.importers.registry import IMPORTERS, importer_for
from db.queries.batches import Batch, Remark
from db.queries.tasks import Progress

FIELD_PARAMS = ("field", "fields", "otherField")


def remark(fault: Fault, /, **params: Any) -> Remark:
    return Remark(fault.code, fault.params(**params))


def sentence(importer: Importer, code: str, params: Mapping[str, Any], locale: Locale) -> str:
    def label(name: Any) -> Any:
        if isinstance(name, list):
            return list(map(label, name))
        return label_of(importer, name, locale)

    worded = {**params, **{name: label(params[name]) for name in FIELD_PARAMS if name in params}}
    if params.get("target") in IMPORTERS:
        worded["target"] = translate(IMPORTERS[params["target"]].title, locale)
    if "usedBy" in params:
        worded["usedBy"] = translate(params["usedBy"], locale)
    if "header" in params and "suggestions" in params:
        worded["suggestions"] = label(params["suggestions"])
    return describe(code, worded, locale)


def label_of(importer: Importer, name: str, locale: Locale) -> str:
    return translate(importer.by_name[name].label, locale) if name in importer.by_name else name


def issue_line(importer: Importer, issue: Mapping[str, Any], locale: Locale) -> str:
    """An issue's sentence after its field's label, for where there is no grid to show the place."""
    form = N_("{field}: {message}") if issue["severity"] == "ERROR" else N_("{field} (warning): {message}")
    message = sentence(importer, issue["code"], issue["params"], locale)
    return translate(form, locale).format(field=label_of(importer, issue["field"], locale), message=message)


def worded_batch(batch: Batch, locale: Locale) -> Batch:
    importer = importer_for(batch.type)

    def worded(said: Any) -> Any:
        return replace(said, message=sentence(importer, said.code, said.params, locale))

    at_rest = (
        Progress("queued", 0, batch.total_rows)
        if batch.is_running
        else Progress("done", *[batch.total_rows] * 2)
    )
    return replace(
        batch,
        warnings=list(map(worded, batch.warnings)),
        causes=list(map(worded, batch.causes)),
        error_summary=batch.error_summary and worded(batch.error_summary),
        progress=batch.progress or at_rest,
    )


class ImportRefusal(Refusal):
    """A refusal whose params name an importer's fields or types."""

    def __init__(self, importer: Importer, code: str, params: Params, status: int = 400) -> None:
        super().__init__(code, params, status)
        self.importer = importer

    def describe(self, locale: Locale = DEFAULT_LOCALE) -> str:
        return sentence(self.importer, self.code, self.params, locale)
