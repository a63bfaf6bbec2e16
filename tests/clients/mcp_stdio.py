"""Tries `palimpsest mcp` with the official Python client: mcp_stdio.py BINARY"""

import asyncio
import subprocess
import sys
import tempfile

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult


async def approve_all(context, form) -> ElicitResult:
    assert "Jorah" in form.message, form
    return ElicitResult(action="accept", content={id: "approve" for id in form.requested_schema["properties"]})


async def session(binary: str, mode: str, revision: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        campaign = f"{home}/seagate"
        subprocess.run([binary, "init", "--demo", campaign], check=True, capture_output=True)
        server = StdioServerParameters(
            command=binary, args=["-C", campaign, "mcp"], env={"PALIMPSEST_CACHE_DIR": f"{home}/cache"}
        )
        async with Client(server, mode=mode, elicitation_callback=approve_all) as client:
            assert client.protocol_version == revision, client.protocol_version
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert "advance_clock" in names and "approve" not in names, names

            tip = {"who": "jake", "resource": "gold", "delta": 1, "reason": "A tip"}
            await asyncio.gather(*(client.call_tool("adjust_resource", tip) for _ in range(10)))
            brief = await client.call_tool("context", {"message": "the token"})
            assert "gold 25" in brief.structured_content["text"], brief

            refusal = await client.call_tool("show", {"name": "the-tidewife"})
            assert refusal.is_error and refusal.structured_content["error"]["code"] == "unknown-name", refusal

            death = {"tool": "update_entity", "args": '{"name": "jorah", "set": ["status=deceased"]}'}
            turn = await client.call_tool("apply", {"turn": "5-1", "reply": "Jorah dies.", "calls": [death]})
            assert turn.structured_content["decisions"][0]["outcome"] == "approved", turn
            jorah = await client.call_tool("show", {"name": "jorah"})
            assert jorah.structured_content["frontmatter"]["status"] == "deceased", jorah

            note = next(note for note in (await client.list_resources()).resources if note.name == "marlena")
            assert "component dealer" in (await client.read_resource(note.uri)).contents[0].text
            assert "Temperament" in (await client.get_prompt("narrator")).messages[0].content.text
    print(f"MCP over stdio, Python, {revision} ({mode}): {len(names)} tools")


for mode, revision in [("legacy", "2025-11-25"), ("auto", "2026-07-28"), ("2026-07-28", "2026-07-28")]:
    asyncio.run(session(sys.argv[1], mode, revision))
