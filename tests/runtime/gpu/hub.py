"""A hub of the tests' own, where every repository holds the same two small files."""

import json
from http.server import BaseHTTPRequestHandler

COMMIT = "a" * 40
WEIGHTS = b"weights"
FILES = ("model.bin", "codec.nemo")
REFUSALS = {"mistralai": (403, "GatedRepo"), "nobody": (404, "RepoNotFound")}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        refused = [answer for owner, answer in REFUSALS.items() if f"/{owner}/" in self.path]
        status, code = refused[0] if refused else (200, "")
        self.body = WEIGHTS
        if "/tree/" in self.path:
            file = {"type": "file", "size": len(WEIGHTS), "oid": "b" * 40}
            self.body = json.dumps([file | {"path": name} for name in FILES]).encode()
        elif self.path.startswith("/api/"):
            files = [{"rfilename": name} for name in FILES]
            self.body = json.dumps({"id": "a/b", "sha": COMMIT, "siblings": files}).encode()
        self.send_response(status)
        headers = {"X-Error-Code": code, "X-Repo-Commit": COMMIT, "ETag": f'"{"b" * 40}"'}
        for name, value in (headers | {"Content-Length": len(self.body)}).items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.body)

    def log_message(self, *_):
        pass
