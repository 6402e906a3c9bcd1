"""Every request here goes to a server on loopback."""

import hashlib
import socket
import threading
import zipfile
from dataclasses import replace

import boto3
import pytest
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

from crossward.errors import InputError
from crossward.sources.download import Release, download, published

PART = "training_setA"
FILES = {f"p{number:02}.psv": b"HR|Age\n%d|60\n" % number for number in range(12)}
DIGEST = hashlib.sha256(b"".join(FILES.values())).hexdigest()
RELEASE = Release("open-data", "us-east-1", "study/1.0", len(FILES), DIGEST)


class Bucket:
    """Moto's S3, with a log of requests and ways to be busy and to cut a transfer short."""

    def __init__(self):
        self.app = DomainDispatcherApplication(lambda _: create_backend_app("s3"))
        self.requests, self.breaks, self.busy = [], {}, {}

    def __call__(self, environ, start_response):
        name = environ["PATH_INFO"].rpartition("/")[2]
        self.requests.append((name, environ.get("HTTP_AUTHORIZATION")))
        if self.busy.get(name):
            self.busy[name] -= 1
            start_response("503 Slow Down", [])
            return [b"<Error><Code>SlowDown</Code></Error>"]
        body = b"".join(self.app(environ, start_response))
        if self.breaks.get(name):
            self.breaks[name] -= 1
            return [body[:4]]
        return [body]

    def fetched(self):
        return sorted(name for name, _ in self.requests if name.endswith(".psv"))


@pytest.fixture(scope="module", autouse=True)
def environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "5")  # so that the listing has pages
        patch.setattr("crossward.sources.download.FIRST_PAUSE", 0)
        yield


@pytest.fixture(scope="module")
def served(environment):
    bucket = Bucket()
    server = make_server("127.0.0.1", 0, bucket, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    bucket.endpoint = f"http://127.0.0.1:{server.port}"
    owner = boto3.Session("test", "test", region_name=RELEASE.region)
    client = owner.client("s3", endpoint_url=bucket.endpoint)
    client.create_bucket(Bucket=RELEASE.bucket, ACL="public-read")
    for name, body in {**FILES, "index.html": b"<html>", "old/p99.psv": b"HR\n1\n"}.items():
        key = f"{RELEASE.prefix}/{PART}/{name}"
        client.put_object(Bucket=RELEASE.bucket, Key=key, Body=body, ACL="public-read")
    yield bucket
    server.shutdown()


@pytest.fixture
def bucket(served):
    served.requests, served.breaks, served.busy = [], {}, {}
    return served


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def contents(folder):
    return {file.name: file.read_bytes() for file in (folder / PART).iterdir()}


def test_every_page_is_fetched_unsigned_with_a_bar(tmp_path, bucket, capsys):
    assert download(tmp_path, PART, endpoint=bucket.endpoint, release=RELEASE) == tmp_path / PART
    assert contents(tmp_path) == FILES
    assert bucket.requests.count((RELEASE.bucket, None)) == 3
    assert not any(signature for _, signature in bucket.requests)
    assert "12/12" in capsys.readouterr().err


def test_a_passing_break_is_retried(tmp_path, bucket):
    bucket.breaks["p03.psv"] = 2
    download(tmp_path, PART, endpoint=bucket.endpoint, release=RELEASE)
    assert contents(tmp_path) == FILES
    assert bucket.fetched().count("p03.psv") == 3


def test_a_busy_server_is_outlasted(tmp_path, bucket):
    bucket.busy = {"p03.psv": 7, RELEASE.bucket: 3}
    download(tmp_path, PART, endpoint=bucket.endpoint, release=RELEASE)
    assert contents(tmp_path) == FILES
    assert bucket.fetched().count("p03.psv") == 8


def test_a_server_that_stays_busy_ends_in_a_refusal(tmp_path, bucket):
    bucket.busy["p03.psv"] = 99
    with pytest.raises(InputError, match=r"SlowDown.*Run again to resume"):
        download(tmp_path, PART, endpoint=bucket.endpoint, release=RELEASE)


@pytest.mark.parametrize("variable", ["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"])
def test_an_ambient_endpoint_is_named(tmp_path, bucket, closed_port, monkeypatch, capsys, variable):
    monkeypatch.setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "false")
    monkeypatch.delenv("AWS_ENDPOINT_URL_S3", raising=False)
    monkeypatch.setenv(variable, closed_port)
    with pytest.raises(InputError, match=r"AWS_ENDPOINT_URL.* to 127.0.0.1.*Could not download"):
        download(tmp_path, PART, release=RELEASE)
    monkeypatch.setenv(variable, bucket.endpoint)
    with pytest.raises(InputError, match=r"AWS_ENDPOINT_URL.*lists 12 files"):
        download(tmp_path, PART, release=replace(RELEASE, files=13))
    capsys.readouterr()
    download(tmp_path, PART, release=RELEASE)
    assert "AWS_ENDPOINT_URL" in capsys.readouterr().err


def test_a_download_that_breaks_off_resumes(tmp_path, bucket):
    bucket.breaks["p11.psv"] = 99
    with pytest.raises(InputError, match="Run again to resume"):
        download(tmp_path, PART, endpoint=bucket.endpoint, release=RELEASE)
    assert contents(tmp_path) == {name: FILES[name] for name in FILES if name != "p11.psv"}

    (tmp_path / PART / "p02.psv").write_bytes(FILES["p01.psv"])
    bucket.requests, bucket.breaks = [], {}
    download(tmp_path, PART, endpoint=bucket.endpoint, release=RELEASE)
    assert contents(tmp_path) == FILES
    assert bucket.fetched() == ["p02.psv", "p11.psv"]


def test_a_whole_copy_needs_no_network(tmp_path, bucket, closed_port):
    download(tmp_path, PART, endpoint=bucket.endpoint, release=RELEASE)
    assert download(tmp_path, PART, endpoint=closed_port, release=RELEASE) == tmp_path / PART


def test_a_wrong_digest_is_refused(tmp_path, bucket):
    with pytest.raises(InputError, match="does not have the expected SHA-256"):
        download(tmp_path, PART, endpoint=bucket.endpoint, release=replace(RELEASE, sha256="0"))


def test_a_short_listing_is_refused_before_any_fetch(tmp_path, bucket):
    with pytest.raises(InputError, match="lists 12 files, not 13"):
        download(tmp_path, PART, endpoint=bucket.endpoint, release=replace(RELEASE, files=13))
    assert not bucket.fetched()


def test_offline_it_says_how_to_use_a_local_copy(tmp_path, closed_port):
    with pytest.raises(InputError, match=r"Could not download.*--config data=DIR"):
        download(tmp_path, PART, endpoint=closed_port, release=RELEASE)


def test_an_unknown_part_is_refused():
    with pytest.raises(InputError, match="training_setA, training_setB"):
        published("training_setC")


@pytest.mark.parametrize("part", ["training_setA", "training_setB"])
def test_the_published_counts_and_digests_match_the_real_data(real_data, part):
    with zipfile.ZipFile(real_data / "physionet2019" / f"{part}.zip") as packed:
        files = [packed.read(name) for name in sorted(packed.namelist())]
    release = published(part)
    assert len(files) == release.files
    assert hashlib.sha256(b"".join(files)).hexdigest() == release.sha256
