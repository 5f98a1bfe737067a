"""A server on loopback that answers as OpenAI's embeddings API and Ollama's do."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.test import override_settings

from retrieval.embedders import embedder

# Its one piece of understanding, which the default model lacks: so a match shows who embedded.
SYNONYMS = {"zorb": "kettle"}


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.dimension = 96
        self.in_common = 0  # to all of its vectors
        self._places = {}
        self.requests = []  # (path, Authorization, texts)
        # May return (status, headers, body) to answer in its place.
        self.interfere = lambda texts: None

    @property
    def texts(self):
        return [text for _, _, texts in self.requests for text in texts]

    def vector(self, text):
        vector = [self.in_common] * self.dimension
        for word in text.lower().replace(".", "").split():
            place = self._places.setdefault(SYNONYMS.get(word, word), len(self._places))
            vector[place % self.dimension] += 7
        return vector

    def settings(self, provider="openai-compatible", **more):
        return {
            "EMBEDDINGS_PROVIDER": provider,
            "EMBEDDINGS_MODEL": "stand-in",
            "EMBEDDINGS_BASE_URL": self.url,
        } | more

    def handle_error(self, request, client_address):
        """A client that gave up is part of some tests."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.requests.append((self.path, self.headers["Authorization"], texts))
        vectors = [self.server.vector(text) for text in texts]
        rows = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]
        body = {"/api/embed": {"embeddings": vectors}, "/embeddings": {"data": rows[::-1]}}
        status, headers, answer = self.server.interfere(texts) or (200, {}, body[self.path])
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def restarted_with(**settings):
    """As if the process had been started with these settings."""
    before = vars(embedder).copy()
    embedder.reset()
    try:
        with override_settings(**settings):
            yield
    finally:
        vars(embedder).update(before)
