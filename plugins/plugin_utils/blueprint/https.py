"""Downloads one archive: over HTTPS only, bounded in size and time, and the token goes to one server only."""

from __future__ import annotations

import io
import time
from urllib.parse import urljoin, urlsplit

import requests
import urllib3

from ...module_utils.errors import FleetError
from .archives import LARGEST_ARCHIVE
from .sources import SourceAccess, label
from .tree import too_large

_MOST_REDIRECTS = 5
_SILENCE_SECONDS = 20
_TOTAL_SECONDS = 300


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Leaves redirects to us. Even when told not to follow one, requests reads its whole body."""


def download(url: str, access: SourceAccess) -> bytes:
    name, token, home = label(url), access.checked_token(), _origin(url)
    try:
        with _Session() as session:
            for _ in range(_MOST_REDIRECTS + 1):
                with _get(session, url, token if _origin(url) == home else None, access) as response:
                    if not response.is_redirect:
                        return _body(response, name)
                    url = urljoin(url, response.headers["Location"])
                if urlsplit(url).scheme != "https":
                    raise FleetError(
                        f"{name} redirects to {label(url)}, which is not HTTPS. Mend the server's redirect."
                    )
    except requests.exceptions.SSLError:
        raise FleetError(
            f"The certificate of {label(url)} could not be verified. If a private CA signed it, give that CA's file."
        ) from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        # The library's own text would repeat the query, which may be a signature.
        raise FleetError(f"Could not download {name}: {_cause(error)}. Check the address, network and proxy.") from None
    raise FleetError(f"{name} redirects more than {_MOST_REDIRECTS} times. Give the archive's final address.")


def _origin(url: str) -> str:
    return urlsplit(url).netloc.lower().removesuffix(":443")


def _get(session: requests.Session, url: str, token: str | None, access: SourceAccess) -> requests.Response:
    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {token}"
        return request

    return session.get(
        url,
        auth=sign if token else None,
        headers={"Accept": "application/octet-stream, */*", "Accept-Encoding": "identity"},
        proxies={"https": access.proxy} if access.proxy else None,
        verify=access.checked_ca_file() or True,
        timeout=_SILENCE_SECONDS,
        stream=True,
    )


def _body(response: requests.Response, name: str) -> bytes:
    if response.status_code != requests.codes.ok:
        remedy = "Check the address and the token." if response.status_code < 500 else "Try again later."
        raise FleetError(f"Could not download {name}: the server answered {response.status_code}. {remedy}")
    declared = int(response.headers.get("Content-Length", 0))
    deadline, body = time.monotonic() + _TOTAL_SECONDS, io.BytesIO()
    while max(declared, body.tell()) <= LARGEST_ARCHIVE:
        if time.monotonic() > deadline:
            raise FleetError(f"Downloading {name} took over {_TOTAL_SECONDS} s. Try again, or use a nearer copy.")
        if not body.write(response.raw.read1(2**16, decode_content=False)):
            if body.tell() < declared:
                raise urllib3.exceptions.ProtocolError
            return body.getvalue()
    raise too_large(name)


def _cause(error: Exception) -> str:
    causes = {
        requests.exceptions.ProxyError: "the proxy refused, or could not be reached",
        requests.exceptions.Timeout: f"there was no answer in {_SILENCE_SECONDS} s",
        requests.exceptions.ConnectionError: "the server could not be reached",
        urllib3.exceptions.HTTPError: "the download was cut off",
    }
    return next(
        (text for kind, text in causes.items() if isinstance(error, kind)), "its address or answer is malformed"
    )
