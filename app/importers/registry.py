"""Every importer, each after those that it refers to."""

from app.core.errors import Fault
from app.core.i18n import N_
from app.importers.declaration import Importer, Use
from app.importers.license_sn import LICENSE_SNS
from app.importers.location import LOCATIONS
from app.importers.model import MODELS
from app.importers.party import CUSTOMERS, SUPPLIERS
from app.importers.purchase_order import PURCHASE_ORDERS
from app.importers.robot_unit import ROBOT_UNITS
from app.importers.service_ticket import SERVICE_TICKETS
from app.importers.sku import SKUS
from app.importers.work_order import WORK_ORDERS

IMPORTERS: dict[str, Importer] = {
    importer.type: importer
    for importer in (
        MODELS,
        SKUS,
        SUPPLIERS,
        CUSTOMERS,
        LOCATIONS,
        PURCHASE_ORDERS,
        ROBOT_UNITS,
        SERVICE_TICKETS,
        LICENSE_SNS,
        WORK_ORDERS,
    )
}

UNKNOWN_TYPE = Fault(
    "IMPORT_TYPE_NOT_FOUND", N_("There is no such type of record. The types are: {types}."), 404
)


def importer_for(type_name: str) -> Importer:
    """Takes the type as a path spells it, or as a batch does."""
    try:
        return IMPORTERS[type_name.lower().replace("_", "-")]
    except KeyError:
        raise UNKNOWN_TYPE(field="type", types=list(IMPORTERS)) from None


def uses_of(target: Importer) -> list[Use]:
    return [use for importer in IMPORTERS.values() for use in importer.uses if use.target == target.type]
