"""The one content hash behind reuse, signatures and baselines."""

import hashlib
import json


def digest(*parts: object) -> str:
    """A stable hash of bytes and JSON values."""
    state = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else json.dumps(part, sort_keys=True, default=str).encode()
        state.update(len(data).to_bytes(8))
        state.update(data)
    return state.hexdigest()[:32]
