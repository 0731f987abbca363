"""Where webhooks may go. No packet and no look-up leaves for any address here but a receiver of the test's own."""

import socket
import ssl
import subprocess
from ipaddress import ip_address

import pytest

from annotator.services import posting
from annotator.services.destinations import check_url, is_public, permitted
from annotator.services.posting import Parcel, new_secret, post
from models_ml.errors import BynameError
from tests.receiver import Receiver, hang, trickle

NOT_PUBLIC = """0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.8.8.8 168.63.129.16 169.254.169.254
172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
:: ::1 ::10.0.0.1 ::8.8.8.8 ::ffff:127.0.0.1 ::ffff:169.254.169.254 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1 2001:db8::1
2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff0e::1"""
PUBLIC = "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::8.8.8.8"


@pytest.fixture(autouse=True)
def nothing_allowed(settings):
    settings.WEBHOOK_ALLOWED_HOSTS = ""


@pytest.fixture
def network(monkeypatch):
    """A resolver that gives the next of `answers`, and sockets that only note where they were to go."""

    class Network:
        answers, connections = [], []

    def look_up(host, port, **_):
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in Network.answers.pop(0)]

    def connect(family, place, seconds):
        Network.connections.append(place)
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(posting, "_socket_to", connect)
    return Network


def send(url, timeout=5):
    return post(Parcel(url, [new_secret()], "msg_1", "{}"), timeout)


def test_which_addresses_are_public():
    assert [text for text in f"{NOT_PUBLIC} {PUBLIC}".split() if is_public(ip_address(text))] == PUBLIC.split()


@pytest.mark.parametrize(
    ("allowed", "host", "reached"),
    [
        ("10.2.0.0/16", "any.invalid", "10.2.0.9 ::ffff:10.2.0.9"),
        ("Pipeline.Internal., 10.3.0.9", "pipeline.internal", "10.2.0.9 ::ffff:10.2.0.9 10.3.0.9 127.0.0.1 ::1"),
        ("pipeline.internal, 10.3.0.9", "x.pipeline.internal", "10.3.0.9"),
        ("localhost", "any.invalid", "127.0.0.1 ::1"),
        ("[::1]", "any.invalid", "::1"),
    ],
)
def test_what_an_administrator_has_allowed(settings, allowed, host, reached):
    settings.WEBHOOK_ALLOWED_HOSTS = allowed
    addresses = map(ip_address, ["10.2.0.9", "::ffff:10.2.0.9", "10.3.0.9", "127.0.0.1", "::1"])
    assert permitted(host, list(addresses)) == list(map(ip_address, reached.split()))


@pytest.mark.parametrize("entry", ["10.0.0.0/33", "localhost:9000", "http://localhost", "*"])
def test_a_wrong_entry_allows_nothing_and_is_named(settings, entry):
    settings.WEBHOOK_ALLOWED_HOSTS = entry
    with pytest.raises(BynameError, match="takes names, addresses and networks"):
        check_url("http://localhost/")


def test_addresses_that_are_refused_at_once(network):
    causes = {
        "not at a public": ["http://127.0.0.1:9/", "http://LOCALHOST./", "http://[::1]/", "https://169.254.169.254/"],
        "starts with": ["ftp://a.invalid/", "a.invalid", "http://", "http://a.invalid:0/", "http://a.invalid:x/"],
        "no spaces": ["http://a.invalid/\r\nHost: b", "http://a.invalid/a b", "http://a.invalid\\@b.invalid/"],
        "password": ["https://ada:secret@a.invalid/"],
        "host's name": ["http://a..invalid/", f"http://{'a' * 64}.invalid/", "http://a%2e.invalid/"],
        "at most": [f"http://a.invalid/{'a' * 2000}"],
    }
    for cause, urls in causes.items():
        for url in urls:
            with pytest.raises(BynameError, match=cause):
                check_url(url)
    for url in "https://bücher.invalid/ä?q=1", "http://my_service:9000", "https://8.8.8.8/":
        check_url(url)


def test_a_name_is_looked_up_once_and_only_its_checked_addresses_are_connected_to(network):
    network.answers = [["10.0.0.1", "8.8.8.8", "8.8.4.4"], ["169.254.169.254"]]
    assert send("https://changing.invalid/").error == "The connection was refused."
    assert "not at a public address" in send("https://changing.invalid/").error
    assert (network.answers, network.connections) == ([], [("8.8.8.8", 443), ("8.8.4.4", 443)])


def test_loopback_is_not_reached_under_any_spelling_until_it_is_allowed(settings):
    with Receiver() as receiver:
        urls = [receiver.url.replace("127.0.0.1", host) for host in ("127.0.0.1", "localhost", "127.1", "2130706433")]
        assert all("not at a public address" in send(url).error for url in urls)
        assert receiver.received == []
        settings.WEBHOOK_ALLOWED_HOSTS = "127.0.0.1"
        assert [send(url).status for url in urls] == [204] * 4


def test_no_redirect_is_followed_and_no_proxy_used(settings, monkeypatch):
    settings.WEBHOOK_ALLOWED_HOSTS = "127.0.0.1"
    with Receiver() as elsewhere, Receiver((307, {"Location": elsewhere.url})) as receiver:
        for name in "http_proxy", "HTTP_PROXY", "all_proxy":
            monkeypatch.setenv(name, elsewhere.url)
        for name in "no_proxy", "NO_PROXY":
            monkeypatch.delenv(name, raising=False)
        assert "redirect" in send(f"{receiver.url}/ä%20?a=b#c").error
    assert ([message.path for message in receiver.received], elsewhere.received) == (["/hook/%C3%A4%20?a=b"], [])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (hang, "No answer came within 0.3 seconds."),
        (trickle, "No answer came within 0.3 seconds."),
        (lambda handler: None, "The receiver closed the connection without an answer."),
        (lambda handler: handler.wfile.write(b"220 mail\r\n"), "The receiver's answer was not HTTP."),
        (lambda handler: handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n") and trickle(handler), ""),
    ],
)
def test_a_receiver_that_misbehaves_costs_one_timeout_at_most(settings, answer, cause):
    settings.WEBHOOK_ALLOWED_HOSTS = "127.0.0.1"
    with Receiver(answer) as receiver:
        assert send(receiver.url, timeout=0.3).error == cause


def test_a_certificate_must_be_trusted_and_name_the_host(settings, tmp_path, monkeypatch):
    settings.WEBHOOK_ALLOWED_HOSTS = "127.0.0.1"
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1"
    names = ["-addext", "subjectAltName=DNS:localhost", "-out", certificate, "-keyout", key]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Receiver(tls=tls) as receiver:
        by_name = receiver.url.replace("127.0.0.1", "localhost")
        assert "not trusted: self" in send(by_name).error
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        trusting = posting._tls.__wrapped__()
        monkeypatch.setattr(posting, "_tls", lambda: trusting)
        assert "mismatch" in send(receiver.url).error
        assert (send(by_name).status, len(receiver.received)) == (204, 1)
