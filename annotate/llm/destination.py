"""Where essays end up. Ollama answers on this machine for models that run in its cloud."""

import http.client
import json
import re
import urllib.request
from urllib.parse import urlsplit

from annotate.llm.endpoint import Endpoint

OLLAMAS_CLOUD = "ollama.com"
SECONDS, MAX_BYTES = 3, 1_000_000

_CLOUD_TAG = re.compile(r"[:-]cloud(:latest)?$", re.IGNORECASE)


def remote_host(endpoint: Endpoint) -> str | None:
    """The computer that they go to, unless it is this one."""
    passed_on = OLLAMAS_CLOUD if _CLOUD_TAG.search(endpoint.model) else None
    if endpoint.is_local:
        return passed_on or _listed_host(endpoint)
    return f"{endpoint.host} and {passed_on}" if passed_on and passed_on != endpoint.host else endpoint.host


def _listed_host(endpoint: Endpoint) -> str | None:
    """A cloud model may have been copied to any name. A server that is not Ollama has no such list."""
    direct = urllib.request.OpenerDirector()  # With these alone, it uses no proxy and follows no redirect.
    direct.add_handler(urllib.request.HTTPHandler())
    direct.add_handler(urllib.request.HTTPSHandler())
    names = (endpoint.model.lower(), f"{endpoint.model.lower()}:latest")
    try:
        with direct.open(f"{endpoint.url.removesuffix('/v1')}/api/tags", timeout=SECONDS) as response:
            models = json.loads(response.read(MAX_BYTES))["models"]
        hosts = [each["remote_host"] for each in models if each["name"].lower() in names and each.get("remote_host")]
        return (urlsplit(hosts[0]).hostname or OLLAMAS_CLOUD) if hosts else None
    except (OSError, http.client.HTTPException, AttributeError, LookupError, TypeError, ValueError, RecursionError):
        return None
