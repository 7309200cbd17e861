"""The signals that ask a run to stop."""

import signal

# Windows has no SIGHUP, and only Windows has SIGBREAK.
STOPPING = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]
