"""For the tests of webhooks."""

from annotator.models.webhooks import Event
from worker.delivering import Courier


class Hook:
    """A webhook, as its manager sees it over REST."""

    def __init__(self, manager, url="https://receiver.invalid/byname", events=tuple(Event.values)):
        reply = manager.post(f"{manager.base}/webhooks/", {"url": url, "events": list(events)})
        assert reply.status_code == 201, reply.content
        self.manager, self.id, self.secret = manager, reply.json()["id"], reply.json()["secret"]
        self.path, self._seen = f"{manager.base}/webhooks/{self.id}/", 0

    def get(self):
        return self.manager.get(self.path).json()

    def post(self, tail):
        return self.manager.post(self.path + tail)

    def log(self):
        """Oldest first."""
        return self.manager.get(f"{self.path}deliveries/", {"limit": 500}).json()["results"][::-1]

    def news(self):
        """Each event since the last call, with its data."""
        new = [row for row in self.log() if row["id"] > self._seen]
        self._seen = new[-1]["id"] if new else self._seen
        return [(row["event"], row["payload"]["data"]) for row in new]

    def new_events(self):
        return [event for event, _ in self.news()]


def deliver():
    """All that is due, as a worker would."""
    courier = Courier()
    courier.start_what_is_due()
    while courier.under_way:
        courier.note_outcomes(patience=5)
        courier.start_what_is_due()
