"""`itemlint serve`."""

import ipaddress
import os
from typing import Annotated

import typer

from itemlint.cli.options import ConfigArgument, HomeOption
from itemlint.errors import ConfigError
from itemlint.home import Home

app = typer.Typer()


@app.command()
def serve(
    config_file: ConfigArgument = None,
    host: Annotated[str, typer.Option(help="Any address but loopback needs auth.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 4200,
    home: HomeOption = None,
) -> None:
    """Start the Prefect server and UI, and run the audit on the config's schedule."""
    from itemlint.cli.serving import serve_forever
    from itemlint.config.overrides import example_path

    if not _is_loopback(host) and not os.environ.get("PREFECT_SERVER_API_AUTH_STRING"):
        raise ConfigError(
            f"Whoever reaches {host}:{port} could run code on this machine. "
            "Set PREFECT_SERVER_API_AUTH_STRING to user:password, or leave --host out."
        )
    serve_forever((config_file or example_path()).absolute(), Home.at(home), host, port)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
