"""A real Slurm of four nodes that lives and dies with the test.

It runs in network, process and mount namespaces of its own, so it reaches nothing but its own
loopback, and the kernel ends its daemons when the test ends. Each node has its own host name.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

NODES = [f"node{number}" for number in range(1, 5)]
PROGRAMS = ("unshare", "ip", "mount", "munged", "slurmctld", "slurmd", "sbatch", "srun")
ISOLATE = ["unshare", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]
# The first process of a namespace must collect the orphans that Slurm's daemons leave.
AS_INIT = ["bash", "-c", '"$@"; exit', "init"]


def enter_namespaces():
    """Starts this program again inside them. Returns why it cannot, or None once inside."""
    if os.environ.get("HSP_PRIVATE_SLURM"):
        return None
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    if missing := [program for program in PROGRAMS if shutil.which(program) is None]:
        return f"{', '.join(missing)} not found; install slurm-wlm, munge and iproute2"
    if os.geteuid() != 0 or subprocess.run([*ISOLATE, "true"], check=False).returncode != 0:
        return "a private Slurm needs root, and the right to make namespaces"
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM_", "SBATCH_"))}
    line = [*ISOLATE, *AS_INIT, sys.executable, "-B", *sys.argv]
    return os.execvpe(line[0], line, {**kept, "HSP_PRIVATE_SLURM": "1"})


def address(node):
    return f"127.0.7.{NODES.index(node) + 1}"


def configuration(home):
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": "head(127.0.7.100)",
        "SlurmUser": "root",
        "AuthInfo": f"socket={home}/munge",
        "StateSaveLocation": home,
        "SlurmctldPidFile": f"{home}/head.pid",
        "SlurmdPidFile": f"{home}/%n/pid",
        "SlurmdSpoolDir": f"{home}/%n",
        "TmpFS": f"{home}/%n",
        "MailProg": shutil.which("true"),
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=1",
        "SlurmdParameters": "config_overrides",  # the nodes claim more cores than there are
        "KillWait": 2,
        "GresTypes": "gpu",
    }
    lines = [f"{key}={value}" for key, value in settings.items()]
    for port, node in enumerate(NODES, 7001):
        lines.append(f"NodeName={node} NodeAddr={address(node)} Port={port} CPUs=8 Gres=gpu:2")
    return "\n".join([*lines, "PartitionName=testing Nodes=ALL Default=YES State=UP", ""])


def prepare(home):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # With no address but 127.0.0.1, the C library concludes that there is no IPv4.
    subprocess.run(["ip", "address", "add", "127.0.7.100/8", "dev", "lo"], check=True)
    hosts = [f"{address(node)} {node}" for node in NODES]
    known = ["127.0.0.1 localhost", f"127.0.7.100 head {os.uname().nodename}"]
    (home / "hosts").write_text("\n".join([*known, *hosts, ""]))
    subprocess.run(["mount", "--bind", home / "hosts", "/etc/hosts"], check=True)
    (home / "slurm.conf").write_text(configuration(home))
    (home / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
    (home / "key").touch(mode=0o600)
    (home / "key").write_bytes(os.urandom(128))
    for node in NODES:
        (home / node).mkdir()
    os.environ.update(
        SLURM_CONF=str(home / "slurm.conf"),
        OMPI_MCA_btl="self,tcp",
        OMPI_MCA_btl_tcp_if_include="lo",
        OMPI_MCA_oob_tcp_if_include="lo",
    )


def wait_until(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)


def ask(*words):
    return subprocess.run(words, capture_output=True, text=True, check=False).stdout.strip()


@contextmanager
def running():
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp") as name:
        home = Path(name)
        prepare(home)
        daemons = []

        def start(host, *words):
            named = ["unshare", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"', host]
            with (home / f"{host}.log").open("a") as log:
                daemons.append(subprocess.Popen([*named, *words], stdout=log, stderr=log))

        try:
            files = [f"--{kind}-file={home / kind}" for kind in ("key", "pid", "seed")]
            start("head", "munged", "--foreground", "--force", f"--socket={home}/munge", *files)
            wait_until((home / "munge").exists, "munged", 20)
            start("head", "slurmctld", "-D", "-c")
            wait_until((home / "clustername").exists, "slurmctld", 20)
            for node in NODES:
                start(node, "slurmd", "-D", "-N", node)
            idle = ["sinfo", "--noheader", "--states=idle", "--responding", "--format=%D"]
            wait_until(lambda: ask(*idle) == str(len(NODES)), "idle nodes", 40)
            yield
        except TimeoutError:
            for log in home.glob("*.log"):
                print(f"---- {log.name}\n{log.read_text()}", file=sys.stderr)
            raise
        finally:
            for daemon in daemons:
                daemon.kill()
                daemon.wait()
