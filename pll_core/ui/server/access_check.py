"""The middleware that every request passes, pages, media, uploads and the WebSocket alike."""

from fnmatch import fnmatch
from functools import cached_property
from urllib.parse import urlsplit

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pll_core.ui.roles import LEADS_ONLY, Account
from pll_core.ui.routes import PAGES
from pll_core.ui.server import course_files, downloads, photo_routes, plain_pages, sign_in_routes
from pll_core.ui.server.protection import LOCAL, PASSWORD, REVIEWER, Protection
from pll_core.ui.server.sign_ins import SignIn

_HEALTH, _UPLOADS = "_stcore/health", "_stcore/upload_file"
_POLICY_VIOLATION = 1008


class AccessCheck:
    """Refuses every request that no rule here admits, and tells the pages whom it let in."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._was_protected = False

    @cached_property
    def _signing_in(self) -> sign_in_routes.SignInRoutes:
        return sign_in_routes.SignInRoutes()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request, protection = HTTPConnection(scope), Protection.current()
        route, is_http = _route(scope["path"]), scope["type"] == "http"
        if is_http and route == _HEALTH:  # it says only that the server is up
            return await self._app(scope, receive, send)
        answer: Response | None = _refusal(request, protection, route)
        self._was_protected |= protection.is_set_up
        if self._was_protected and not protection.is_set_up:  # as while secrets.toml is being saved
            answer = _refuse(route, "The server has lost its protection. Start it again.", 403)
        if answer is None and is_http and route in sign_in_routes.ROUTES:
            return await self._signing_in.app({**scope, "path": f"/{route}"}, receive, send)
        sign_in = self._signing_in.find(request, protection)
        account = _account(request, protection, sign_in)
        if answer is None:
            answer = await _own_answer(request, account, route)
        if answer is not None:
            reply = answer if is_http else WebSocketClose(_POLICY_VIOLATION)
            return await reply(scope, receive, send)
        assert account is not None
        scope = {**scope, "headers": [*scope["headers"], account.header()]}
        if sign_in and not is_http:
            receive = self._until_signed_out(sign_in, receive, send)
        return await self._app(scope, receive, send)

    def _until_signed_out(self, sign_in: SignIn, receive: Receive, send: Send) -> Receive:
        """Close a tab's WebSocket at its first message after a sign-out.

        An open tab does not expire, so that no review is cut off.
        """

        async def checked() -> Message:
            message = await receive()
            if sign_in.ended and message["type"] == "websocket.receive":
                await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
                return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}
            self._signing_in.sign_ins.note_use(sign_in)
            return message

        return checked


def _route(path: str) -> str | None:
    """The path below the server's base path; None for a path that is not below it."""
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}/".replace("//", "/")
    return path.removeprefix(base) if path.startswith(base) else None


def _refusal(request: HTTPConnection, protection: Protection, route: str | None) -> Response | None:
    """The answer to a request that no sign-in would help."""
    if mistake := protection.mistake():
        return _refuse(route, f"{mistake} Then start the server again.", 403)
    if not protection.is_set_up:
        listening = st.get_option("server.address"), request.scope["server"][0]
        if not all(address in LOCAL for address in listening):
            words = f"This server is open to other machines. Set {PASSWORD} and start it again."
            return _refuse(route, words, 403)
        if not _is_allowed_host(request.headers.get("host", "")):
            return _refuse(route, "This server answers only at 127.0.0.1 and localhost.", 403)
    if request.scope.get("method") not in ("GET", "HEAD") and _is_from_another_site(request):
        words = "This request came from another site. Behind a proxy, pass on the Host header."
        return _refuse(route, words, 403)
    by_proxy = protection.user_headers and protection.login is None
    if by_proxy and not protection.name_from_proxy(request.headers):
        words = "The proxy did not say who you are. Open the app through its sign-in address."
        return _refuse(route, words, 401)
    if route is None:
        base = st.get_option("server.baseUrlPath").strip("/")
        return RedirectResponse(f"/{base}/{_query(request)}")
    return None


def _account(
    request: HTTPConnection, protection: Protection, sign_in: SignIn | None
) -> Account | None:
    """The visitor's account, if they have shown all that the protection asks for."""
    shown = sign_in or SignIn()
    if (protection.login is not None and not shown.name) or (
        protection.password and not shown.role
    ):
        return None
    name = shown.name or protection.name_from_proxy(request.headers)
    lead = shown.role != REVIEWER and protection.lists_as_lead(shown.user_id or name)
    return Account(name, lead, sign_in.began if sign_in else None)


async def _own_answer(
    request: HTTPConnection, account: Account | None, route: str | None
) -> Response | None:
    """The answer that this layer gives itself; None leaves the request to Streamlit."""
    route = route or ""
    if account is None:
        if _is_page(route):
            return sign_in_routes.to_sign_in(route + _query(request))
        return _refuse(route, "You are not signed in. Reload the page to sign in.", 401)
    if route.startswith((_UPLOADS, downloads.PREFIX)) and not account.lead:
        return _refuse(route, LEADS_ONLY, 403)
    if route.startswith(downloads.PREFIX) and request.scope["type"] == "http":
        kind = route.removeprefix(downloads.PREFIX)
        return await run_in_threadpool(downloads.respond, kind, request.query_params)
    if route in course_files.ROUTES and request.scope["type"] == "http":
        return await run_in_threadpool(course_files.respond, route, request.query_params)
    if route.startswith(photo_routes.PREFIX) and request.scope["type"] == "http":
        kind = route.removeprefix(photo_routes.PREFIX)
        return await run_in_threadpool(photo_routes.respond, kind, request.query_params)
    if route == "data":  # Streamlit serves the first page only at the root
        return RedirectResponse(f"./{_query(request)}")
    return None


def _is_page(route: str | None) -> bool:
    return route in ("", *PAGES)


def _query(request: HTTPConnection) -> str:
    query = request.scope["query_string"].decode("latin-1")
    return f"?{query}" * bool(query)


def _refuse(route: str | None, words: str, status: int) -> Response:
    """A page where a person will read it, and otherwise the words alone."""
    opened_in_a_tab = (*sign_in_routes.ROUTES, *course_files.ROUTES, downloads.PREFIX)
    if _is_page(route) or (route or "").startswith(opened_in_a_tab):
        return plain_pages.message("No access", words, status)
    return PlainTextResponse(words, status, {"Cache-Control": "no-store"})


def _hostname(address: str) -> str:
    try:
        return urlsplit(address if "//" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""


def _is_allowed_host(host: str) -> bool:
    """Any site can point its own name at 127.0.0.1, so an unprotected server checks the name."""
    allowed = st.get_option("server.allowedHosts") or LOCAL
    return any(fnmatch(_hostname(host), pattern.lower()) for pattern in allowed)


def _is_from_another_site(request: HTTPConnection) -> bool:
    """Whether the request's origin is neither this server nor one that its options allow.

    Streamlit refuses these too, but first asks Amazon for the machine's public address.
    """
    origin = request.headers.get("origin")
    if origin is None or not st.get_option("server.enableCORS"):
        return False
    named = [*st.get_option("server.corsAllowedOrigins"), st.get_option("browser.serverAddress")]
    allowed = {"127.0.0.1", "localhost", *map(_hostname, named)} - {""}
    is_same = origin.partition("://")[2] == request.headers.get("host")
    return not is_same and _hostname(origin) not in allowed
