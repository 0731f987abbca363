"""What no real input comes near. Past one of these, a file is refused before it costs time or memory."""

MAX_UPLOAD = 2 << 30  # bytes in one request
MAX_UNPACKED = 8 << 30  # bytes out of a zip
MAX_ZIP_ENTRIES = 100_000
MAX_DOCUMENT = 10_000_000  # characters
MAX_LINE = 256 << 20  # characters; a JSON array may be one line
MAX_JSON_DEPTH = 50
