"""The least OpenID Connect provider: it vouches for one person, and checks the client's secret and PKCE."""

import base64
import hashlib
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

PERSON = {"sub": "1", "preferred_username": "grace", "email": "grace@example.org"}


@contextmanager
def provider(client, secret):
    asked = {}

    class Handler(BaseHTTPRequestHandler):
        def answer(self, status, body=None, **headers):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def do_GET(self):
            address = urlsplit(self.path)
            if address.path == "/authorization":
                asked.update(parse_qsl(address.query))
                self.answer(
                    302, Location=f"{asked['redirect_uri']}?{urlencode({'code': 'code', 'state': asked['state']})}"
                )
            elif address.path == "/userinfo":
                self.answer(200 if self.headers["Authorization"] == "Bearer access" else 401, PERSON)
            else:
                endpoints = {f"{name}_endpoint": f"{issuer}/{name}" for name in ("authorization", "token", "userinfo")}
                self.answer(200, {"issuer": issuer, "jwks_uri": f"{issuer}/keys", **endpoints})

        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            challenge = (
                base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode().strip("=")
            )
            claims = {**PERSON, "iss": issuer, "aud": client, "exp": time.time() + 60}
            tokens = {"access_token": "access", "id_token": jwt.encode(claims, secret * 8)}
            self.answer(200 if (form["client_secret"], challenge) == (secret, asked["code_challenge"]) else 401, tokens)

    server = HTTPServer(("127.0.0.1", 0), Handler)
    issuer = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield issuer
    server.shutdown()
