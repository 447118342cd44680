"""Locks in the home folder. The system drops one when its holder dies, so none is ever stale."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from itemlint.errors import StoreError
from itemlint.home import Home

log = logging.getLogger(__name__)


@contextmanager
def claim(path: Path, wait_seconds: float = 0) -> Iterator[bool]:
    """Yields whether this holder got the lock. A negative wait has no end."""
    lock = FileLock(path, timeout=wait_seconds, poll_interval=0.25, thread_local=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        pass
    except OSError as error:
        raise StoreError(f"Cannot write to {path.parent}: {error.strerror}. Check --home.") from None
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def writer_lock(home: Home, wait_seconds: float = 0) -> Iterator[None]:
    """One writer a home."""
    for patience in (0, wait_seconds) if wait_seconds else (0,):
        if patience:
            log.warning("Another run is writing to %s. This one waits for its turn.", home.root)
        with claim(home.work / "lock", patience) as claimed:
            if claimed:
                yield
                return
    raise StoreError(f"Another run is writing to {home.root}. Wait until it ends, or choose another --home.")
