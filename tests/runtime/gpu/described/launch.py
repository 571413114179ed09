"""The described machine's `vllm`: it notes the launch, then fails as told or becomes an engine."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

folder = Path(os.environ["DESCRIBED_MACHINE"])
machine = json.loads((folder / "machine.json").read_text())
arguments = sys.argv[1:]
config = arguments[arguments.index("--deploy-config") + 1]
number = len((folder / "launches.jsonl").read_text().splitlines())
script = machine["scripts"][number] if number < len(machine["scripts"]) else {}

# Like a stage, this outlives its parent unless it is ended too, and it ignores SIGTERM.
stage = subprocess.Popen(
    ["sleep", "600"], preexec_fn=lambda: signal.signal(signal.SIGTERM, signal.SIG_IGN)
)
launch = {
    "pid": os.getpid(),
    "stage_pid": stage.pid,
    "arguments": arguments,
    "env": {name: value for name, value in os.environ.items() if name.startswith(("CUDA", "V"))},
    "nvcc": shutil.which("nvcc"),
    "uses_gib": machine["uses_gib"][config],
}
with (folder / "launches.jsonl").open("a") as launches:
    launches.write(json.dumps(launch) + "\n")

if "peak_gib" in machine:
    # It holds that much until NVML has been read once.
    (folder / "peak").touch()
    while (folder / "peak").exists():
        time.sleep(0.01)

print(script.get("prints", ""), flush=True)
if "signal" in script:
    os.kill(os.getpid(), script["signal"])
if "exits" in script:
    sys.exit(script["exits"])
command = [*script.get("engine", machine["engine"]), *arguments, *script.get("flags", [])]
os.execve(command[0], command, os.environ | {"REAL_ENGINE_DIR": str(folder / f"engine-{number}")})
