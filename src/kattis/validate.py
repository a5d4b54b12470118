#!/usr/bin/env python3
"""Accepts just the inputs that were checked when this package was exported.

Replace it with a validator of your own before you add cases.
"""

import hashlib
import sys

CHECKED = """
DIGESTS
"""

digest = hashlib.sha256(sys.stdin.buffer.read()).hexdigest()[:16]
sys.exit(42 if digest in CHECKED.split() else 43)
