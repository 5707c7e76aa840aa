"""django-import-export at its fastest, called in this process, writing to Weighbridge's own tables."""

from pathlib import Path
from typing import Any
from uuid import UUID

import django
from django.conf import settings
from django.db import connection, models

from app.local.servers import ROLE, Postgres

# Django lets nothing that uses its models be defined or imported before this.
settings.configure(
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.postgresql",
            "NAME": "postgres",
            "USER": ROLE,
            "OPTIONS": {
                # Or a foreign key's plan, made while its table is small, would scan that table for each row.
                "options": "-c enable_seqscan=off -c jit=off"
            },
        }
    },
    USE_I18N=False,
)
django.setup()

from import_export import fields, resources, widgets  # noqa: E402
from import_export.formats.base_formats import XLSX  # noqa: E402


class Record(models.Model):
    id = models.BigAutoField(primary_key=True)
    organization_id = models.UUIDField()

    class Meta:
        abstract, app_label = True, "peer"


class Supplier(Record):
    code = models.TextField()

    class Meta(Record.Meta):
        db_table = "suppliers"


class Sku(Record):
    code = models.TextField()

    class Meta(Record.Meta):
        db_table = "skus"


class Order(Record):
    po_no = models.TextField()
    supplier = models.ForeignKey(Supplier, models.PROTECT)
    currency_code = models.TextField()

    class Meta(Record.Meta):
        db_table = "purchase_orders"


class Line(Record):
    order = models.ForeignKey(Order, models.PROTECT)
    line_no = models.IntegerField()
    sku = models.ForeignKey(Sku, models.PROTECT)
    quantity = models.IntegerField()
    unit_price = models.DecimalField(max_digits=18, decimal_places=4)
    expected_date = models.DateField(null=True)
    note = models.TextField(null=True)

    class Meta(Record.Meta):
        db_table = "purchase_order_lines"


class Lines(resources.ModelResource):
    order = fields.Field("order", "poNo", widgets.CachedForeignKeyWidget(Order, "po_no"))
    line_no = fields.Field("line_no", "lineNo", widgets.IntegerWidget())
    sku = fields.Field("sku", "skuCode", widgets.CachedForeignKeyWidget(Sku, "code"))
    quantity = fields.Field("quantity", "quantity", widgets.IntegerWidget())
    unit_price = fields.Field("unit_price", "unitPrice", widgets.DecimalWidget())
    expected_date = fields.Field("expected_date", "expectedDate", widgets.DateWidget())
    note = fields.Field("note", "note", widgets.CharWidget())

    class Meta:
        model = Line
        fields = ("order", "line_no", "sku", "quantity", "unit_price", "expected_date", "note")
        import_id_fields = ()
        use_bulk = skip_diff = force_init_instance = True

    def before_import(self, dataset: Any, **kwargs: Any) -> None:
        """A resource fills one table, so the orders are made here, in bulk too."""
        suppliers = dict(Supplier.objects.values_list("code", "id"))
        orders = {row[0]: row[1:3] for row in dataset}
        Order.objects.bulk_create(
            Order(
                organization_id=kwargs["organization_id"],
                po_no=number,
                supplier_id=suppliers[supplier],
                currency_code=currency,
            )
            for number, (supplier, currency) in orders.items()
        )

    def before_save_instance(self, instance: Line, row: Any, **kwargs: Any) -> None:
        instance.organization_id = kwargs["organization_id"]


def import_orders(postgres: Postgres, organization_id: UUID, file: Path) -> None:
    """A dry run and then the import. The file is read once, though its admin pages would read it for each."""
    connection.settings_dict["HOST"] = str(postgres.sockets)
    dataset = XLSX().create_dataset(file.read_bytes())
    for dry_run in (True, False):
        Lines().import_data(dataset, dry_run, raise_errors=True, organization_id=organization_id)
