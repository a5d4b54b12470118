"""Says which of the named files do not parse, and compiles the rest to spare every case the parsing."""

import contextlib
import py_compile
import sys
import warnings

warnings.simplefilter("ignore")
errors = {}
for index, path in enumerate(sys.argv[1:]):
    try:
        # A name may be too long for its compiled copy.
        with contextlib.suppress(OSError):
            py_compile.compile(path, doraise=True)
    except py_compile.PyCompileError as error:
        errors[index] = error.msg.rstrip()[-1000:]
if errors:
    print("broken", *errors)
    for index, message in errors.items():
        print(f"\0{index} {message}")
    sys.exit(1)
