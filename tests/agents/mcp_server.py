#!/usr/bin/env python3
"""An MCP server on standard input and output, whose one tool reads a file."""

import json
import sys

TOOL = {"name": "read_note", "description": "Reads a file", "annotations": {"readOnlyHint": True},
        "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}}}


def read_note(path):
    try:
        with open(path) as file:
            return f"the note says: {file.read()}"
    except OSError as error:
        return f"no note: {error.strerror}"


def answer(method, parameters):
    if method == "initialize":
        return {"result": {"protocolVersion": parameters["protocolVersion"],
                           "capabilities": {"tools": {}},
                           "serverInfo": {"name": "notes", "version": "1"}}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method == "tools/call":
        text = read_note(parameters["arguments"]["path"])
        return {"result": {"content": [{"type": "text", "text": text}]}}
    return {"error": {"code": -32601, "message": "no such method"}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
