import pytest
from playwright.sync_api import expect

from tests.browser.conftest import log_in
from tests.receiver import Receiver
from tests.servers import Server

pytestmark = pytest.mark.slow


def test_a_manager_adds_a_webhook_tests_it_and_sends_a_message_again(browser, tmp_path):
    allowed = {"BYNAME_WEBHOOK_ALLOWED_HOSTS": "localhost", "HF_HUB_OFFLINE": "1"}
    with Server.with_user(tmp_path, **allowed) as server, Receiver(500) as receiver, browser.new_context() as context:
        page, pk = context.new_page(), server.start("web").project()
        log_in(page, server)
        page.goto(f"{server.url}/projects/{pk}/settings/")
        page.get_by_role("link", name="Manage webhooks").click()
        page.get_by_label("Address").fill(receiver.url)
        page.get_by_role("button", name="Add").click()
        secret = page.locator("#secret").inner_text()
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_text("No worker is running")).to_be_visible()
        expect(page.locator("#secret")).to_have_count(0)

        server.spawn("worker", "--queues", "short")
        expect(page.locator("tr[data-state=failed]")).to_contain_text("answered 500", timeout=120_000)
        page.get_by_role("button", name="Send again").click()
        expect(page.locator("tr[data-state=delivered]")).to_be_visible()
        assert [message.verified(secret)["type"] for message in receiver.received] == ["webhook.test"] * 2
