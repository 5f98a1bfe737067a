"""A stand-in for an OpenAI-compatible chat endpoint, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.test import override_settings


class ChatStandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        notes = json.loads(body["messages"][-1]["content"])["notes"]
        self.server.asked.append((self.path, self.headers["Authorization"], body["model"], notes))
        status, said = self.server.answer(notes)
        self.send_response(status)
        self.end_headers()
        message = {"content": f"```json\n{json.dumps(said)}\n```"}
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def chat():
    with HTTPServer(("127.0.0.1", 0), ChatStandIn) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with override_settings(
            LIFECYCLE_CHAT_BASE_URL=f"http://127.0.0.1:{server.server_port}/v1",
            LIFECYCLE_CHAT_MODEL="stand-in",
            LIFECYCLE_CHAT_API_KEY="key",
        ):
            yield server
        server.shutdown()
