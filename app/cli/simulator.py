import click


@click.command("sap-simulator")
@click.option("--port", type=click.IntRange(1, 65535), default=8100, show_default=True)
@click.option("--user", envvar="WEIGHBRIDGE_SAP_USER", default="", help="Ask for this user's sign-in.")
@click.option("--password", envvar="WEIGHBRIDGE_SAP_PASSWORD", default="", help="That user's password.")
@click.option("--client", envvar="WEIGHBRIDGE_SAP_CLIENT", default="", help="Ask for this sap-client.")
def sap_simulator(port: int, user: str, password: str, client: str) -> None:
    """Run a stand-in for SAP, with sample orders, on this machine."""
    from app.simulator.gateway import Access
    from app.simulator.server import create_server

    click.echo(f"SAP simulator on http://127.0.0.1:{port}")
    create_server(Access(user, password, client), port).run()
