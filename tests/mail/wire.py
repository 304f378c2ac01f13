"""The line to the IMAP server: it adds TLS from the first byte, and can break or stall in the middle of a mail."""

import asyncio
import ssl
import threading
from contextlib import suppress

from keepbook.demo.mail.servers import HOST


class Wire:
    def __init__(self, server):
        self.server = server
        self.drop_at = self.stall_at = None  # Bytes of a mail, at which that happens.
        self.stalled, self.resume = threading.Event(), threading.Event()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        listen = asyncio.start_server(self._serve, HOST, 0, ssl=self.server.certificates.serving())
        self._listener = self._loop.run_until_complete(listen)
        self.settings = self.server.settings | {
            "imap_port": self._listener.sockets[0].getsockname()[1],
            "imap_security": "tls",
        }
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.resume.set()
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self):
        self._listener.close()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

    async def _serve(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection(HOST, self.server.port)
        await from_server.readline()
        to_server.write(b"w STARTTLS\r\n")
        await from_server.readline()
        await to_server.start_tls(ssl.create_default_context(cafile=self.server.certificates.authority))
        to_client.write(b"* OK ready\r\n")
        pumps = [
            asyncio.create_task(self._pump(*ends)) for ends in ((from_client, to_server), (from_server, to_client))
        ]
        await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
        for pump, writer in zip(pumps, (to_server, to_client), strict=True):
            pump.cancel()
            writer.transport.abort()
        await asyncio.gather(*pumps, return_exceptions=True)

    async def _pump(self, reader, writer):
        with suppress(OSError):
            while line := await reader.readline():
                if self.drop_at and self.drop_at in line:
                    return
                if self.stall_at and self.stall_at in line:
                    self.stall_at = None
                    self.stalled.set()
                    await asyncio.to_thread(self.resume.wait)
                writer.write(line)
                await writer.drain()
