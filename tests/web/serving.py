"""What the server's tests share: a small shop whose names hold markup, and a server in this process."""

import sqlite3
import threading
import time
from contextlib import closing, contextmanager

import requests

from metakbqa.web.server import http_server, listen
from metakbqa.web.service import Service

TOKEN = "a-token-of-some-length"
DESK = "<b>Desk</b> <img src=x onerror=alert(1)>"
CITY = "What is the city of Ada Byron?"
UNKNOWN = "What is the wampum of Ada Byron?"


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


def write_shop(folder):
    orders = ", ".join(f"({at}, {1 + (at % 3 == 0)}, {1 + at % 4 % 3}, {at * 7 % 31})" for at in range(1, 31))
    return change(
        folder / "shop.sqlite",
        f"""
        CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, price REAL, serial INTEGER);
        CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT, "<i>note</i>" TEXT);
        CREATE TABLE orders (
            id INTEGER PRIMARY KEY, customer_id REFERENCES customers, product_id REFERENCES products,
            quantity INTEGER
        );
        INSERT INTO products VALUES
            (1, '{DESK}', 240.5, 9007199254740993), (2, '=Chair', 80, 7), (3, 'Lamp', 19, 8);
        INSERT INTO customers VALUES
            (1, 'Ada Byron', 'Leeds', '<script>alert(1)</script>'), (2, 'Bo Chen', 'York', 'pays late');
        INSERT INTO orders VALUES {orders};
        """,
    )


def until(test):
    """Waits for a state. The bound only keeps a broken test from hanging."""
    for _ in range(6_000):
        if found := test():
            return found
        time.sleep(0.02)
    raise AssertionError("it never happened")


class ApiClient:
    def __init__(self, port, service=None, token=None):
        self.url, self.service = f"http://127.0.0.1:{port}", service
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def send(self, method, path, headers=None, **options):
        headers = self._headers | (headers or {})
        return requests.request(method, f"{self.url}/api/{path}", headers=headers, timeout=120, **options)

    def get(self, path, **query):
        return self.send("GET", path, params=query).json()

    def post(self, path, **body):
        return self.send("POST", path, json=body)

    def ask(self, question, **more):
        return self.post("ask", question=question, **more).json()

    def wait_for(self, status):
        return until(lambda: (health := self.get("health"))["status"] == status and health)


@contextmanager
def running(run, kb, read_only=False, token=None):
    service = Service(run, kb, read_only)
    with listen("127.0.0.1", 0, token) as listener:
        server = http_server(service, "127.0.0.1", token)
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            yield ApiClient(listener.getsockname()[1], service, token)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def held(lane, threads=1):
    """Keeps a lane's threads busy, as slow work does."""
    release = threading.Event()
    for _ in range(threads):
        lane.threads.submit(release.wait)
    try:
        yield
    finally:
        release.set()
