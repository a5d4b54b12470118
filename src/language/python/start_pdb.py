"""Starts a script under pdb. The arguments are its standard input, FILE:LINE to stop at, the script, and its own."""

import os
import pdb  # noqa: T100
import sys
import traceback

stdin, stop, *sys.argv = sys.argv[1:]
script = os.path.abspath(sys.argv[0])
sys.path[0] = os.path.dirname(script)
debugger = pdb.Pdb(stdin=os.fdopen(os.dup(0)), stdout=sys.stdout)
os.dup2(os.open(stdin, os.O_RDONLY), 0)
if stop:
    debugger.rcLines += [f"break {os.path.abspath(stop)}", "continue"]
with open(script, "rb") as source:
    code = compile(source.read(), script, "exec")
try:
    debugger.run(code, {"__name__": "__main__", "__file__": script})
except Exception as error:  # noqa: BLE001
    traceback.print_exc()
    debugger.reset()
    debugger.interaction(None, error.__traceback__)
