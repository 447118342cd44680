"""One writer a home. The system drops the lock when its holder dies, so it is never stale."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from itemlint.errors import StoreError
from itemlint.home import Home


@contextmanager
def writer_lock(home: Home, wait_seconds: float = 0) -> Iterator[None]:
    lock = FileLock(home.work / "lock", timeout=wait_seconds, poll_interval=1, thread_local=False)
    try:
        home.work.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise StoreError(
            f"Another run is writing to {home.root}. Wait until it ends, or choose another --home."
        ) from None
    except OSError as error:
        raise StoreError(f"{home.root} cannot be the home folder: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()
