"""The HTTP endpoint that Sensor Logger pushes to."""

import asyncio
import re
import secrets
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from gaitauth.live.messages import parse_batch
from gaitauth.live.receiver import NO_GRAVITY, OtherDeviceError, Receiver
from gaitauth.runtime.errors import InputError

MAX_BODY_BYTES = 4 * 2**20  # about a minute of four sensors at 100 Hz
SHOWN_ON_PHONE = 499  # the app shows the text of this status to its user
_TICK_S = 0.5
_TOKEN_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # to be typed on a phone: no capitals, no look-alikes
_TOKEN_LENGTH = 12
_EVERY_ADDRESS = ("0.0.0.0", "::")


def checked_token(token: str | None) -> str:
    """`token` if it is fit for a URL, or a new one for None."""
    if token is None:
        return "".join(secrets.choice(_TOKEN_LETTERS) for _ in range(_TOKEN_LENGTH))
    if not re.fullmatch(r"[A-Za-z0-9_-]{8,128}", token):
        raise InputError("a token is 8 to 128 letters, digits, - or _")
    return token


def _application(receiver: Receiver, token: str, warn: Callable[[str], None]) -> web.Application:
    def refuse(status: int, reason: str) -> web.Response:
        warn(f"Refused a push: {reason}")
        return web.Response(status=status, text=reason)

    async def push(request: web.Request) -> web.Response:
        if not secrets.compare_digest(
            request.raw_path.partition("?")[0].strip("/").encode(errors="replace"), key
        ):
            return refuse(403, "its URL does not end in this run's token")
        if request.method != "POST":
            return web.Response(
                text="gaitauth live is listening. Use this address as Sensor Logger's push URL."
            )
        try:
            if (request.content_length or 0) > MAX_BODY_BYTES:
                raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES, request.content_length or 0)
            if batch := parse_batch(await request.read()):
                receiver.receive(batch)
        except web.HTTPRequestEntityTooLarge:
            return refuse(413, f"it is over {MAX_BODY_BYTES:,} bytes; shorten the app's batch period")
        except OtherDeviceError as error:
            return refuse(SHOWN_ON_PHONE, str(error))
        except (InputError, web.RequestPayloadError, ConnectionError) as error:
            return refuse(400, str(error))
        if batch and batch.sensors and receiver.lacks_gravity:
            return refuse(SHOWN_ON_PHONE, NO_GRAVITY)
        return web.Response(text="ok")

    key = token.encode()
    application = web.Application(client_max_size=MAX_BODY_BYTES)
    application.add_routes([web.post("/{path:.*}", push), web.get("/{path:.*}", push)])
    return application


@asynccontextmanager
async def listening(
    receiver: Receiver, host: str, port: int, token: str, warn: Callable[[str], None]
) -> AsyncIterator[str]:
    """Serve until the block ends. Yields the URL to push to."""
    if not host.strip():  # to the socket library, an empty host means every address
        raise InputError("the host is empty: give an address of this computer, or 0.0.0.0 for all")
    # No access log, which would hold the token.
    runner = web.AppRunner(_application(receiver, token, warn), access_log=None, shutdown_timeout=1.0)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except (OSError, UnicodeError) as error:
            raise InputError(f"cannot listen on {host!r}, port {port}: {error}") from error
        name = socket.gethostname() if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        yield f"http://{name}:{runner.addresses[0][1]}/{token}"
    finally:
        await runner.cleanup()


async def attend(receiver: Receiver) -> None:
    """Keep the receiver's time, and pass it each line typed as a confirmation. Never returns."""
    loop = asyncio.get_running_loop()

    def read_lines() -> None:
        with suppress(RuntimeError, OSError, ValueError):  # the loop or the terminal has closed
            # The unbuffered file holds no lock that could stall the interpreter's exit.
            for line in open(sys.stdin.fileno(), "rb", buffering=0, closefd=False):  # noqa: SIM115
                loop.call_soon_threadsafe(receiver.confirm, line.decode(errors="replace").strip())

    if sys.stdin and sys.stdin.isatty():
        threading.Thread(target=read_lines, daemon=True).start()
    while True:
        await asyncio.sleep(_TICK_S)
        receiver.tick()
