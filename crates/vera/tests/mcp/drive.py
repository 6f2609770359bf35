"""Drives `vera mcp` with the official Python client. Usage: drive.py VERA"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

PROGRAM = """\
public fn digit(@Int -> @Int)
  requires(true)
  ensures(@Int.result >= 0 && @Int.result <= 9)
  effects(pure)
{
  max(0, min(@Int.0, 9))
}
"""


async def drive(session: ClientSession, folder: Path) -> None:
    called: set[str] = set()

    async def call(tool: str, **arguments: Any) -> Any:
        called.add(tool)
        result = (await session.call_tool(tool, arguments)).model_dump(by_alias=True)
        text = result["content"][0]["text"]
        return {"error": text} if result["isError"] else json.loads(text)

    await session.initialize()
    assert (await call("check", path="main.vera"))["ok"]
    assert (await call("verify", path="."))["ok"]
    assert "error" in await call("verify", path="..")
    assert (await call("test", path="main.vera"))["ok"]
    assert (await call("infer", path="main.vera"))["clauses"] == []
    assert (await call("why", path="main.vera", function="digit"))["functions"]
    assert (await call("explain", code="E500"))["example"]
    assert (await call("builtins", query="array_slice"))["items"]

    wrong = await call("try_edit", path="main.vera", edits=[{"old": "9))", "new": "10))"}])
    assert wrong["errors"][0]["counterexample"]["confirmed"]
    weaker = PROGRAM.replace("<= 9", "<= 10")
    assert not (await call("apply_edit", path="main.vera", function=weaker))["applied"]
    assert (await call("apply_edit", path="weaker.vera", text=weaker))["applied"]
    assert (folder / "main.vera").read_text() == PROGRAM
    assert (await call("diff", old="main.vera", path="weaker.vera"))["changes"][0]["kind"] == "ensures"

    assert called == {tool.name for tool in (await session.list_tools()).tools}


async def main(vera: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "main.vera").write_text(PROGRAM)
        server = StdioServerParameters(command=vera, args=["mcp", "--root", folder], env={"VERA_CACHE": "off"})
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await drive(session, Path(folder))
    print("The Python client got every answer.")


asyncio.run(main(sys.argv[1]))
