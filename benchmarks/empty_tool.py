"""An MCP server whose one tool does nothing: what the official SDK costs by itself. An argument is a port for HTTP."""

import sys

from mcp.server.mcpserver import MCPServer

server = MCPServer("empty", log_level="WARNING")


@server.tool(structured_output=False)
async def recall(query: str) -> str:
    return query


if len(sys.argv) > 1:
    server.run("streamable-http", port=int(sys.argv[1]), stateless_http=True, json_response=True)
else:
    server.run("stdio")
