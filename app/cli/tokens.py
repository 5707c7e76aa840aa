"""`weighbridge token`: API tokens."""

from uuid import UUID

import click

from app.cli.environment import load_settings
from app.cli.services import call_service
from app.cli.users import on_user, print_table
from app.core.actor import Actor
from app.core.runtime import Runtime
from app.identity import tokens, users
from db.queries.credentials import Token


@click.group()
def token() -> None:
    """Create and revoke API tokens."""


@token.command()
@click.argument("name")
@click.option("--label", default="", help="What the token is for.")
def create(name: str, label: str) -> None:
    """Print a new token for the user NAME. It is not shown again."""
    click.echo(on_user(name, lambda runtime, actor, user: tokens.create_token(runtime, actor, user, label)))


@token.command("list")
@click.argument("name", required=False)
def list_tokens(name: str | None) -> None:
    """List everyone's tokens, or those of the user NAME."""
    if name is None:
        found = call_service(load_settings(), _every_token)
    else:
        found = on_user(name, lambda runtime, actor, user: tokens.list_tokens(runtime, actor, user.id))
    rows = [
        (
            str(each.id),
            each.user_name,
            f"{each.created_at:%Y-%m-%d}",
            "".join(filter(str.isprintable, each.label)),
        )
        for each in found
    ]
    print_table(("ID", "USER", "CREATED", "LABEL"), rows)


@token.command()
@click.argument("token_id", metavar="ID", type=click.UUID)
def revoke(token_id: UUID) -> None:
    """End a token, by the id that `token list` shows."""

    async def end(runtime: Runtime) -> None:
        owner = await tokens.owner_of(runtime, token_id)
        await tokens.revoke_token(runtime, Actor.system(owner.organization_id), token_id)

    call_service(load_settings(), end)
    click.echo("Revoked.")


async def _every_token(runtime: Runtime) -> list[Token]:
    organization_ids = dict.fromkeys(user.organization_id for user in await users.everyone(runtime))
    return [
        found
        for each in organization_ids
        for found in await tokens.list_tokens(runtime, Actor.system(each), None)
    ]
