"""A model on the loopback interface that makes scripted tool calls and keeps all that it is sent.

It speaks just enough of the streaming APIs of Anthropic, OpenAI and Gemini for their agents.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel(ThreadingHTTPServer):
    """Each call is (name, arguments). A name stands for the offered tool whose name ends in it.

    Agents start before their servers are ready, so `wait` is called until the tool is offered.
    """

    def __init__(self, calls, wait=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls, self.waits = list(calls), [wait] * 60 if wait else []
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        if not request.get("tools"):  # the agent's own errand, such as naming the conversation
            return None
        self.requests.append(request)
        if not self.calls:
            return None
        is_offered = f'{self.calls[0][0]}"' in json.dumps(request["tools"])
        return (self.calls if is_offered or not self.waits else self.waits).pop(0)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        apis = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _gemini}
        path = self.path.partition("?")[0]
        api = next((api for ending, api in apis.items() if path.endswith(ending)), None)
        if api is None:
            return self.send_error(404)
        call = self.server.next_call(request)
        events = list(api(request, call, f"call_{len(self.server.requests)}"))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *_):
        pass


def _offered(name, names):
    return next((each for each in names if each == name or each.endswith(f"_{name}")), name)


def _anthropic(request, call, id):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": id, "role": "assistant", "model": request["model"], "content": []}
    if call:
        name = _offered(call[0], (tool["name"] for tool in request["tools"]))
        block = {"type": "tool_use", "id": id, "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    yield {"type": "message_start", "message": {**message, "type": "message", "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _openai(request, call, id):
    item = {"type": "message", "role": "assistant"}
    item["content"] = [{"type": "output_text", "text": "Done."}]
    if call:
        places = {
            inner.get("name", ""): tool["name"] if "tools" in tool else None
            for tool in request["tools"]
            for inner in tool.get("tools", [tool])
        }
        name = _offered(call[0], places)
        item = {"type": "function_call", "call_id": id, "name": name}
        item |= {"namespace": places.get(name), "arguments": json.dumps(call[1])}
    yield {"type": "response.created", "response": {"id": id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": id}}


def _gemini(request, call, _):
    part = {"text": "Done."}
    if call:
        names = (f["name"] for tool in request["tools"] for f in tool["functionDeclarations"])
        part = {"functionCall": {"name": _offered(call[0], names), "args": call[1]}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
