from app.local.client import Client
from app.local.demo_ledger import CONTRACT, fill_ledger
from tests.support.importing import import_rows


def test_the_demo_fills_the_ledger_once(org, ledger):
    def import_sample(sample):
        import_rows(org.admin, sample.import_type, [sample.columns.split(), *sample.rows], mode="skip")

    def fill():
        with Client(org.site.url, org.admin.token) as client:
            fill_ledger(client, import_sample)
        return [ledger.get(path) for path in ("/projects", "/contracts", "/delivery-batches", "/license-sns")]

    assert fill() == fill()
    line = ledger.get(f"/contracts/{ledger.ids('/contracts', keyword=CONTRACT)[0]}")["lines"][0]
    assert (line["contracted"], line["delivered"], line["issued"]) == (40, 24, 20)
