"""The three streaming protocols in which agents talk to a model.

Each reads the tool results out of a request, as {call id: text}, and gives the events of a reply
that is one tool call or one piece of text.
"""

import json
from collections import namedtuple

# Only the Responses protocol has namespaces.
Call = namedtuple("Call", "tool arguments namespace", defaults=[None])


def text_of(content):
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content)


class AnthropicMessages:
    def results(self, request):
        return {block["tool_use_id"]: text_of(block.get("content", ""))
                for message in request["messages"] if isinstance(message["content"], list)
                for block in message["content"] if block["type"] == "tool_result"}

    def call(self, call_id, call):
        return self.events({"type": "tool_use", "id": call_id, "name": call.tool, "input": {}},
                           {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)},
                           "tool_use", call_id)

    def text(self, text):
        return self.events({"type": "text", "text": ""}, {"type": "text_delta", "text": text},
                           "end_turn", "text")

    def events(self, block, delta, stop_reason, name):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{name}", "type": "message", "role": "assistant",
                   "model": "scripted", "content": [], "usage": usage}
        return [{"type": "message_start", "message": message},
                {"type": "content_block_start", "index": 0, "content_block": block},
                {"type": "content_block_delta", "index": 0, "delta": delta},
                {"type": "content_block_stop", "index": 0},
                {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
                {"type": "message_stop"}]


class OpenAIResponses:
    def results(self, request):
        return {item["call_id"]: text_of(item["output"]) for item in request["input"]
                if item.get("type", "").endswith("_call_output")}

    def call(self, call_id, call):
        item = {"type": "function_call", "call_id": call_id, "name": call.tool,
                "arguments": json.dumps(call.arguments)}
        if call.namespace:
            item["namespace"] = call.namespace
        return self.events(item)

    def text(self, text):
        return self.events({"type": "message", "role": "assistant", "id": "msg_text",
                            "content": [{"type": "output_text", "text": text}]})

    def events(self, item):
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        return [{"type": "response.created", "response": {"id": "scripted"}},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": {"id": "scripted", "usage": usage}}]


class OpenAIChat:
    def results(self, request):
        return {message["tool_call_id"]: text_of(message["content"])
                for message in request["messages"] if message["role"] == "tool"}

    def call(self, call_id, call):
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        tool_call = {"index": 0, "id": call_id, "type": "function", "function": function}
        return self.events({"role": "assistant", "tool_calls": [tool_call]}, "tool_calls")

    def text(self, text):
        return self.events({"role": "assistant", "content": text}, "stop")

    def events(self, delta, finish_reason):
        chunk = {"id": "scripted", "object": "chat.completion.chunk", "model": "scripted"}
        return [{**chunk, "choices": [{"index": 0, "delta": delta}]},
                {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}]}]


BY_PATH = {"/v1/messages": AnthropicMessages(), "/v1/responses": OpenAIResponses(),
           "/v1/chat/completions": OpenAIChat()}
