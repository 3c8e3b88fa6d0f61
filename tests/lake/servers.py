"""SeaweedFS on loopback, and a proxy that stands before it and goes wrong on demand."""

import functools
import http.client
import http.server
import json
import os
import signal
import threading
from dataclasses import dataclass

from pyarrow.fs import S3FileSystem

from bench.processes import free_ports, output_of, server, wait_until
from tests.program.servers import held, new_folder

KEY, SECRET = "app-key", "s3cret-s3-key"
TABLE_BUCKET = "warehouse"  # the one that the REST catalog serves when no prefix names another


@dataclass(frozen=True)
class Seaweed:
    s3_port: int
    rest_port: int

    def files(self):
        return S3FileSystem(access_key=KEY, secret_key=SECRET, region="us-east-1", scheme="http",
                            endpoint_override=f"127.0.0.1:{self.s3_port}",
                            allow_bucket_creation=True)


def exchange(port, method, path, body=b"", headers=()):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        connection.request(method, path, body, dict(headers))
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def answers(port):
    try:
        return bool(exchange(port, "GET", "/"))
    except OSError:
        return False


@functools.cache
def seaweed():
    folder, weed = new_folder(), os.environ["MILLRACE_SEAWEEDFS"] + "/bin/weed"
    (folder / "s3.json").write_text(json.dumps({"identities": [{
        "name": "app", "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin", "Read", "Write", "List"]}]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3")
             for kind in ("", ".grpc")] + ["s3.port.iceberg"]
    ports = dict(zip(names, free_ports(len(names))))
    held.enter_context(server(
        [weed, "-logtostderr", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
         "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=100", "-filer",
         "-s3", f"-s3.config={folder}/s3.json", f"-filer.localSocket={folder}/filer.sock",
         f"-s3.localSocket={folder}/s3.sock", *(f"-{name}={port}" for name, port in ports.items())],
        folder / "log", signal.SIGKILL))
    started = Seaweed(int(ports["s3.port"]), int(ports["s3.port.iceberg"]))
    wait_until(lambda: answers(started.s3_port) and answers(started.rest_port), "SeaweedFS")
    master = f"127.0.0.1:{ports['master.port']}.{ports['master.port.grpc']}"
    output_of([weed, "shell", f"-master={master}"],
              f"s3tables.bucket -create -name {TABLE_BUCKET} -account 000000000000")
    started.files().create_dir("lake")
    return started


class Request(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def forward(self):
        return exchange(self.server.behind, self.command, self.path, self.body, self.headers)

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = self.server.handle(self)
        if response is None:
            self.close_connection = True
            return
        self.send_response(response[0])
        self.send_header("Content-Length", len(response[1]))
        self.end_headers()
        self.wfile.write(response[1])

    do_GET = do_PUT = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


class Proxy(http.server.ThreadingHTTPServer):
    """`handle` is given each request. It gives the status and the body, or None to hang up."""

    def __init__(self, case, behind):
        super().__init__(("127.0.0.1", 0), Request)
        self.behind, self.handle = behind, Request.forward
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05]).start()
        case.addCleanup(self.server_close)
        case.addCleanup(self.shutdown)

    def handle_error(self, *_):
        """Clients are killed here as a matter of course."""
