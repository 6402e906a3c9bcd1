"""Fetch PhysioNet 2019 from its public bucket. Nothing else in Crossward uses the network."""

import hashlib
import random
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import boto3
import yaml
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.exceptions import ConnectionError as NoConnection
from tqdm import tqdm

from crossward.errors import InputError
from crossward.paths import RESOURCES
from crossward.storage import whole

THREADS = 32  # the files are tiny, so the time goes on round trips
ATTEMPTS = 8  # for each request
FIRST_PAUSE = 0.25  # seconds; it doubles with each attempt
RECORD = re.compile(r"\w+\.psv")
LOCAL_COPY = "point at a local copy with `--config data=DIR`"

Reply = TypeVar("Reply")


@dataclass(frozen=True)
class Release:
    """Where one part of the data is, and what a whole copy of it holds."""

    bucket: str
    region: str
    prefix: str
    files: int
    sha256: str


def published(part: str) -> Release:
    entry = yaml.safe_load((RESOURCES / "physionet2019.yaml").read_bytes())
    parts = entry.pop("parts")
    if part not in parts:
        raise InputError(f"{part} is not one of {', '.join(parts)}. To read it, {LOCAL_COPY}.")
    return Release(**entry, **parts[part])


def download(
    folder: Path, part: str, *, endpoint: str | None = None, release: Release | None = None
) -> Path:
    """Make `folder / part` a checked copy of that part, fetching only what it lacks; return it."""
    release, target = release or published(part), folder / part
    if not _flaw(target, release):
        return target
    detour = ""
    try:
        client = _client(release, endpoint)
        if detour := _detour(client, _client(release, endpoint, configured=False)):
            print(detour.strip(), file=sys.stderr)
        _fetch(client, release, target)
    except (BotoCoreError, ClientError) as error:
        raise InputError(
            f"{detour}Could not download {part} from s3://{release.bucket} ({error}). "
            f"Run again to resume, or {LOCAL_COPY}."
        ) from None
    except InputError as error:
        raise InputError(f"{detour}{error}") from None
    except OSError as error:
        raise InputError(f"Could not write to {target}: {error.strerror}.") from None
    if flaw := _flaw(target, release):
        raise InputError(f"{detour}{target} {flaw}. Delete it and run again, or {LOCAL_COPY}.")
    return target


def _client(release: Release, endpoint: str | None, *, configured: bool = True) -> Any:
    # Unsigned, with a region and fixed defaults: it never looks for credentials or a cloud host.
    config = Config(
        signature_version=UNSIGNED,
        region_name=release.region,
        defaults_mode="standard",
        connect_timeout=2,
        read_timeout=10,
        retries={"mode": "standard", "total_max_attempts": 1},
        max_pool_connections=THREADS,
        **({} if configured else {"ignore_configured_endpoint_urls": True}),
    )
    return boto3.Session().client("s3", endpoint_url=endpoint, config=config)


def _detour(client: Any, direct: Any) -> str:
    """A notice, where this computer's settings send the download to another server."""
    if client.meta.endpoint_url == direct.meta.endpoint_url:
        return ""
    server = urlsplit(client.meta.endpoint_url).netloc.rpartition("@")[2]  # without a password
    return (
        f"AWS_ENDPOINT_URL, or a like setting of AWS's, sends the download to {server}. "
        "To use PhysioNet's own bucket, set AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true. "
    )


def _fetch(client: Any, release: Release, target: Path) -> None:
    prefix = f"{release.prefix}/{target.name}/"
    pages = client.get_paginator("list_objects_v2").paginate(Bucket=release.bucket, Prefix=prefix)
    etags = {
        name: entry["ETag"].strip('"')
        for page in _patiently(lambda: list(pages), listed=False)
        for entry in page.get("Contents", [])
        if RECORD.fullmatch(name := entry["Key"].removeprefix(prefix))
    }
    if len(etags) != release.files:
        raise InputError(
            f"s3://{release.bucket}/{prefix} lists {len(etags):,} files, not {release.files:,}. "
            f"Try again later, or {LOCAL_COPY}."
        )

    def fetch(name: str) -> None:
        file = target / name
        if file.exists() and _md5(file) == etags[name]:
            return
        content = _patiently(
            lambda: client.get_object(Bucket=release.bucket, Key=prefix + name)["Body"].read(),
            listed=True,
        )
        with whole(file) as scratch:
            scratch.write_bytes(content)

    with ThreadPoolExecutor(THREADS) as pool:
        list(tqdm(pool.map(fetch, etags), target.name, len(etags), unit="file"))


def _patiently(request: Callable[[], Reply], *, listed: bool) -> Reply:
    """Outlast a busy server and a broken transfer. Before anything is `listed`, no connection
    means that the computer is offline, which is said at once."""
    for attempt in range(ATTEMPTS - 1):
        try:
            return request()
        except ClientError as error:
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            if status < 500 and status != 429:
                raise
        except BotoCoreError as error:
            if isinstance(error, NoConnection) and not listed:
                raise
        time.sleep(FIRST_PAUSE * 2**attempt * random.uniform(0.5, 1))
    return request()


def _md5(file: Path) -> str:
    return hashlib.md5(file.read_bytes(), usedforsecurity=False).hexdigest()


def _flaw(target: Path, release: Release) -> str | None:
    """Why the folder is not a whole copy, if it is not."""
    files = sorted(target.glob("[!.]*.psv"))
    if len(files) != release.files:
        return f"holds {len(files):,} .psv files, not {release.files:,}"
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return None if digest.hexdigest() == release.sha256 else "does not have the expected SHA-256"
