"""Tries `/mcp` of `palimpsest serve` with the official Python client. Run it through with-serve.mjs."""

import asyncio
import os
from urllib.parse import urljoin

from httpx2 import AsyncClient
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

URL = urljoin(os.environ["OPENAI_BASE_URL"], "/mcp")
HEADERS = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}


async def session(mode: str, revision: str, gold_after: int) -> None:
    async with AsyncClient(headers=HEADERS, timeout=60) as http:
        async with Client(streamable_http_client(URL, http_client=http), mode=mode) as client:
            assert client.protocol_version == revision, client.protocol_version
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert "advance_clock" in names and "approve" not in names, names

            tip = {"who": "jake", "resource": "gold", "delta": 1, "reason": "A tip"}
            await asyncio.gather(*(client.call_tool("adjust_resource", tip) for _ in range(10)))
            brief = await client.call_tool("context", {"message": "the token"})
            assert f"gold {gold_after}" in brief.structured_content["text"], brief

            refusal = await client.call_tool("show", {"name": "the-tidewife"})
            assert refusal.is_error and refusal.structured_content["error"]["code"] == "unknown-name", refusal

            note = next(note for note in (await client.list_resources()).resources if note.name == "marlena")
            assert "component dealer" in (await client.read_resource(note.uri)).contents[0].text
            assert "Temperament" in (await client.get_prompt("narrator")).messages[0].content.text
    print(f"MCP over HTTP, Python, {revision} ({mode}): {len(names)} tools")


asyncio.run(session("legacy", "2025-11-25", gold_after=25))
asyncio.run(session("auto", "2026-07-28", gold_after=35))
asyncio.run(session("2026-07-28", "2026-07-28", gold_after=45))
