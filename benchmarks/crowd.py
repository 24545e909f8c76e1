"""Scorers who call a real server as the scoring screen does, and a check of what it kept."""

import http.client
import json
import random
import threading
import time
from collections import Counter
from contextlib import contextmanager

from annotate.store import reads
from tests.helpers import invite

# As in desk.js.
POLL_SECONDS, POLL_BACKOFF, SLOWEST_POLL_SECONDS = 0.3, 30, 3.0


def label(text):
    return str(min(len(text) // 320, 4))


class Scorer(threading.Thread):
    """Each submission's comment is unique, so that its read can be found. `waits` has its seconds, retries included."""

    def __init__(self, store, project_id, port, name, pace):
        super().__init__(name=name, daemon=True)
        token = invite(store, name, project_id)
        self.headers = {"Content-Type": "application/json", "Cookie": f"annotate_{store.id}={token}"}
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=40)
        self.path, self.pace = f"/desk/{project_id}", pace
        self.stopping = threading.Event()
        self.acknowledged, self.waits, self.refusals, self.troubles = [], [], [], []

    def run(self):
        view, pause = {"ticket": None}, random.Random(self.name).uniform(0, self.pace)
        while not self.stopping.wait(pause):
            began, comment = time.perf_counter(), f"{self.name} {view['ticket']}"
            if view["ticket"] is None:
                answer = self.call("current")
            elif answer := self.call("submit", ticket=view["ticket"], scores=[label(view["text"])], comment=comment):
                self.waits.append(time.perf_counter() - began)
                self.acknowledged.append(comment)
            view = answer or {"ticket": None}
            polling = min(POLL_SECONDS + POLL_BACKOFF * (time.perf_counter() - began), SLOWEST_POLL_SECONDS)
            pause = self.pace if view["ticket"] else polling

    def call(self, action, **body):
        """It is sent until the server answers. None for a refusal."""
        while True:
            try:
                self.connection.request("POST", f"{self.path}/{action}", json.dumps(body).encode(), self.headers)
                content = (response := self.connection.getresponse()).read()
            except (OSError, http.client.HTTPException):
                self.connection.close()
            else:
                if response.status == 200:
                    return json.loads(content)
                if response.status != 503:
                    return self.refusals.append(content.decode())
                self.troubles.append(content.decode())
            time.sleep(0.1)


@contextmanager
def scoring(store, project_id, ports, count, pace=3.0):
    crowd = [Scorer(store, project_id, ports[at % len(ports)], f"Scorer {at}", pace) for at in range(count)]
    for scorer in crowd:
        scorer.start()
    try:
        yield crowd
    finally:
        stop(crowd)


def stop(crowd):
    """Each scorer finishes the call that they are making."""
    for scorer in crowd:
        scorer.stopping.set()
    for scorer in crowd:
        scorer.join(60)


def comments(store, project_id):
    with store.reading() as db:
        return Counter(read.comment for read in reads.history(db, project_id) if read.comment)


def acknowledged(crowd):
    return [comment for scorer in crowd for comment in scorer.acknowledged]


def faults(store, project_id, crowd):
    """Acknowledged reads that are missing, reads that are there twice, and calls that were refused."""
    kept = comments(store, project_id)
    return {
        "lost": sum(comment not in kept for comment in acknowledged(crowd)),
        "doubled": sum(count > 1 for count in kept.values()),
        "refused": sum(len(scorer.refusals) for scorer in crowd),
    }
