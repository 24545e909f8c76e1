"""Commands that run the web app."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli.common import Workspace, open_workspace

app = typer.Typer()

Host = Annotated[str, typer.Option(help="The address to listen on. The default serves this computer only.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]


@app.command()
def demo(
    workspace: Annotated[Path | None, typer.Option(help="Where to keep it; by default ./annotate-demo.")] = None,
    host: Host = "127.0.0.1",
    port: Port = 8501,
    serving: Annotated[bool, typer.Option("--serve/--no-serve", help="Serve it, or only create it.")] = True,
) -> None:
    """Serve a demo of synthetic essays: a project under way, a finished one and a small test."""
    from annotate.project import demo

    folder = workspace or Path(demo.FOLDER)
    demo.build(open_workspace(folder, create=True), everything=True)
    if serving:
        serve(folder, host, port)


@app.command()
def serve(
    workspace: Workspace,
    host: Host = "127.0.0.1",
    port: Port = 8501,
    url: Annotated[str | None, typer.Option(help="The address that people use, for their links.")] = None,
) -> None:
    """Run the app and its workers, and print the lead's link.

    A new folder becomes an empty workspace.
    """
    from annotate.web import server

    server.serve(workspace, host, port, url)
