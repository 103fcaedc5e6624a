"""Libraries that report home by default are told not to."""

import os

NO_TELEMETRY = {
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
}


def disable_telemetry() -> None:
    """Call before such a library is imported. Child processes inherit it."""
    os.environ.update(NO_TELEMETRY)
