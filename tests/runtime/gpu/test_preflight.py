"""Described machines that cannot start a model say so before anything is fetched."""

import asyncio
import sys

import psutil
import pytest

from tests.runtime.gpu.described_machine import T4, needs_gcc
from tests.runtime.gpu.test_processes import VISITOR, report, speak
from tests.support.app import run_command
from voicebooth.core.errors import EngineUnavailable
from voicebooth.core.people import OWNER
from voicebooth.core.settings import Settings
from voicebooth.models.modes import mode_requests
from voicebooth.runtime.gpu.cards import GIB, read_cards
from voicebooth.runtime.gpu.preflight import Preflight, faults
from voicebooth.runtime.pool import open_pool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Engines run only on Linux.")

SLICED = {"gib": 80, "slices": [20, 10], "capability": (8, 0)}


def in_cgroup_2(limit_gib, held_gib=1):
    """The limit is on the group above ours, as a pod's is. Cached files fill the rest of it."""
    return {
        "/proc/self/cgroup": "0::/pod/app\n",
        "/sys/fs/cgroup/pod/app/memory.max": "max\n",
        "/sys/fs/cgroup/pod/memory.max": f"{limit_gib * GIB}\n",
        "/sys/fs/cgroup/pod/memory.stat": (
            f"anon {held_gib * GIB}\nfile {(limit_gib - held_gib) * GIB}\nshmem 0\n"
        ),
    }


# The container sees its own group as the root.
IN_CGROUP_1 = {
    "/proc/self/cgroup": "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f\n",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes": f"{14 * GIB}\n",
    "/sys/fs/cgroup/memory/memory.stat": f"total_rss {2 * GIB}\ntotal_shmem {GIB}\n",
}


@pytest.fixture(autouse=True)
def _look_again_at_once(monkeypatch):
    monkeypatch.setattr(faults, "_BELIEVED_S", 0)


async def refusal(machine, hub, name="gepard", **settings):
    """What the owner is told, everywhere alike. A visitor gets none of it, and nothing starts."""
    async with open_pool(Settings(**settings), serving=True) as pool:
        told, [request, *_] = {}, mode_requests(pool.preset(name), Settings()).values()
        for person in (OWNER, VISITOR):
            status = await pool.status(name, person)
            with pytest.raises(EngineUnavailable) as refused:
                await anext(pool.speak(name, request, person))
            assert (status.state, status.message) == ("absent", refused.value.message)
            told[person] = status.message
        assert (await report(pool, name)).message == told[OWNER]
        assert told[VISITOR] == f"{pool.title(name)} has no engine here."
        assert not pool.has_engine(name)
    assert not hub.asked
    assert not machine.launches
    return told[OWNER]


@pytest.mark.parametrize(
    ("cards", "facts", "meant"),
    [
        ([T4], {}, "compute capability 8.0, and the Tesla T4 has 7.5. Use a newer card"),
        ([24], {"driver": ("570.86", 12080)}, "runs CUDA 12.8, and the engine needs 13.0. Install"),
        ([24], {"complaint": "RM version mismatch."}, "RM version mismatch. See whether"),
        ([{"gib": 24, "lost": True}], {}, "GPU 0 cannot be read: GPU is lost"),
        ([{"gib": 80, "slices": []}], {}, "is in MIG mode and has no slice"),
        ([24], {"disk_gib": 1}, "need about 2.0 GiB, and the disk of"),
        ([24], {"shm_gib": 1 / 1024}, "/dev/shm has 1 MiB free, which is too little"),
        ([24], {"host_gib": 2}, "5 GiB of the machine's memory, and can have 2.0. Add memory"),
        ([24], {"cgroups": in_cgroup_2(2)}, "can have 2.0. Add memory, or raise the container's"),
    ],
)
async def test_each_fault_has_its_own_message(machine, hub, cards, facts, meant, caplog):
    machine.describe(*cards, **facts)
    assert meant in await refusal(machine, hub)
    assert meant in caplog.text


@needs_gcc
@pytest.mark.parametrize(
    ("programs", "variables", "headers", "meant"),
    [
        ((), {}, True, "no gcc or clang. Install one: on Debian or Ubuntu, `apt install build-"),
        (("gcc", "as", "ld"), {}, False, "`apt install python{}.{}-dev`".format(*sys.version_info)),
        (("gcc", "as", "ld"), {"CC": "ccache gcc"}, True, "CC is 'ccache gcc', which is not one"),
        (("gcc",), {}, True, "gcc does not work: cannot execute 'as'"),
    ],
)
async def test_so_has_a_compiler_that_cannot_build_for_the_engines_python(
    machine, hub, monkeypatch, programs, variables, headers, meant
):
    machine.give_python(headers=headers)
    for name, value in {"PATH": machine.path_with(*programs), **variables}.items():
        monkeypatch.setenv(name, value)
    assert meant in await refusal(machine, hub)


@needs_gcc
async def test_a_fault_that_is_mended_needs_no_restart(machine, monkeypatch):
    machine.give_python()
    machine.describe(24, disk_gib=1)
    monkeypatch.setenv("PATH", machine.path_with())
    async with open_pool(Settings(), serving=True) as pool:
        assert "C compiler" in (await pool.status("gepard", OWNER)).message
        machine.path_with("gcc", "as", "ld")
        assert "Free some space" in (await pool.status("gepard", OWNER)).message
        machine.describe(24)
        await speak(pool, "gepard")


@pytest.mark.parametrize(
    ("cgroups", "found"),
    [({}, "64.0 of 64.0"), (in_cgroup_2(14), "13.0 of 14.0"), (IN_CGROUP_1, "11.0 of 14.0")],
)
def test_a_containers_limit_counts_as_the_machines_memory(machine, cgroups, found):
    machine.describe(24, cgroups=cgroups)
    checks = {one.subject: one.found for one in Preflight(Settings()).machine}
    assert checks["Memory"] == f"{found} GiB free"


@pytest.mark.parametrize(
    ("preflight", "running"), [(True, ["indextts-2.5"]), (False, ["gepard", "indextts-2.5"])]
)
async def test_a_model_is_stopped_when_the_container_has_no_memory_for_another(
    machine, preflight, running
):
    async with open_pool(Settings(preflight=preflight)) as pool:
        await speak(pool, "gepard")
        machine.describe(24, cgroups=in_cgroup_2(12, held_gib=6))
        await pool.control("indextts-2.5", "load")
        while (await pool.status("indextts-2.5", OWNER)).state == "starting":
            await asyncio.sleep(0.05)
        assert machine.running == running


async def test_a_disk_that_has_filled_since_the_start_stops_only_new_downloads(machine, hub):
    async with open_pool(Settings(), serving=True) as pool:
        await speak(pool, "gepard")
        machine.describe(24, disk_gib=0.5)
        hub.asked.clear()
        with pytest.raises(EngineUnavailable, match=r"need about 8\.0 GiB.*set HF_HOME"):
            await speak(pool, "breeze-tts-2")
        assert (await pool.status("breeze-tts-2", VISITOR)).message.endswith("could not start.")
        assert not hub.asked
    async with open_pool(Settings()) as pool:
        await speak(pool, "gepard")


async def test_a_checkpoint_folder_that_lacks_files_names_them(machine, hub, tmp_path):
    (tmp_path / "step-4000").mkdir()
    (tmp_path / "step-4000/gpt.pth").touch()
    told = await refusal(machine, hub, "mine", checkpoint=[f"mine=indextts-2:{tmp_path}/step-4000"])
    assert "step-4000 lacks s2mel.pth, bpe.model" in told


async def test_a_checkpoint_folder_that_has_gone_is_named(machine, tmp_path):
    (tmp_path / "tuned").mkdir()
    async with open_pool(Settings(checkpoint=[f"mine=gepard:{tmp_path}/tuned"]), serving=True) as p:
        (tmp_path / "tuned").rmdir()
        with pytest.raises(EngineUnavailable, match="tuned has gone"):
            await speak(p, "mine")


async def test_a_cache_that_cannot_be_read_stops_the_gpu_models_and_not_the_app(
    machine, hub, monkeypatch
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", f"/{'x' * 300}/hub")
    assert "cannot be read: File name too long" in await refusal(machine, hub)


@needs_gcc
def test_the_engines_python_is_found_behind_a_first_line_with_a_flag(machine, tmp_path):
    (vllm := tmp_path / "vllm").write_text(f"#!{sys.executable} -s\n")
    vllm.chmod(0o755)
    checks = {one.subject: one for one in Preflight(Settings(vllm_command=str(vllm))).machine}
    assert checks["Compiler"].verdict == "ok"


async def test_a_model_goes_to_the_card_that_is_new_enough_though_another_has_more_room(machine):
    machine.describe(T4, {"gib": 24, "lost": True}, 8)
    async with open_pool(Settings()) as pool:
        await speak(pool, "gepard")
    assert machine.launches[0].env["CUDA_VISIBLE_DEVICES"] == "2"


async def test_a_gpu_with_no_memory_of_its_own_has_the_machines(machine):
    machine.describe({"gib": 0, "unified": True, "name": "GB10", "capability": (12, 1)})
    [card] = read_cards()
    assert card.total_gib == psutil.virtual_memory().total / GIB
    assert card.name == "GB10, sharing the machine's memory"
    async with open_pool(Settings(budget_gib=["gepard=0.5"])) as pool:
        await speak(pool, "gepard")


@pytest.mark.parametrize("chosen", [None, "0", "MIG-0-0"])
async def test_on_mig_the_slice_is_the_card(machine, monkeypatch, chosen):
    machine.describe(SLICED)
    if chosen:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen)
    async with open_pool(Settings()) as pool:
        await speak(pool, "gepard")
        [card] = (await pool.overview(OWNER)).cards
    assert (card.name, card.total_gib, card.free_gib) == ("Described MIG 20 GB slice", 20, 16.5)
    assert '"gpu_memory_utilization": 0.2,' in machine.launches[0].flag("--stage-overrides")


async def test_a_slice_that_vllm_cannot_start_on_is_named(machine, hub, monkeypatch):
    machine.describe(SLICED)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "MIG-0-1")
    assert "MIG-0-1, because it is not its card's first" in await refusal(machine, hub)


@pytest.mark.parametrize(
    ("card", "facts", "variables"),
    [
        (24, {"driver": ("570.86", 12080)}, {"VLLM_ENABLE_CUDA_COMPATIBILITY": "1"}),
        (24, {"shm_gib": 64 / 1024}, {}),
        (24, {"host_gib": 4}, {}),
        (3.6, {}, {}),
        (T4, {"disk_gib": 1}, {"VOICEBOOTH_PREFLIGHT": "false"}),
    ],
)
async def test_what_may_work_is_tried(machine, monkeypatch, card, facts, variables):
    machine.describe(card, **facts)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    async with open_pool(Settings()) as pool:
        await speak(pool, "gepard")


@pytest.mark.parametrize(("given", "sent"), [(None, "0"), ("", "0"), ("1", "1")])
async def test_flashinfers_sampler_is_off_unless_the_user_set_it(machine, monkeypatch, given, sent):
    if given is not None:
        monkeypatch.setenv("VLLM_USE_FLASHINFER_SAMPLER", given)
    async with open_pool(Settings()) as pool:
        await speak(pool, "gepard")
    assert machine.launches[0].env["VLLM_USE_FLASHINFER_SAMPLER"] == sent


async def test_a_b200_is_launched_with_an_attention_that_needs_no_nvcc(machine):
    machine.describe({"gib": 180, "capability": (10, 0)})
    async with open_pool(Settings()) as pool:
        await speak(pool, "gepard")
    assert '"attention_backend": "TRITON_ATTN"' in machine.launches[0].flag("--stage-overrides")


def test_the_command_and_doctor_give_the_same_answer(machine, tmp_path):
    def run(*words):
        return run_command(tmp_path / "data", *words, **machine.environment)

    machine.describe(11.6, disk_gib=20, host_gib=7)
    fit = run("preflight")
    assert fit.returncode == 0
    assert "All the models together need about 35 GiB" in fit.stdout
    assert "It needs about 16 GiB of GPU memory, which no card here has" in fit.stdout
    assert fit.stdout.count("need about 7.5 GiB of the machine's memory") == 4
    assert fit.stdout.count("It is tried all the same, since it may fit in 6.") == 1

    machine.describe(T4)
    unfit, doctor = run("preflight"), run("doctor", "--model=gepard", "-o", tmp_path / "out")
    assert unfit.returncode == doctor.returncode == 1
    assert unfit.stderr.startswith("No GPU model can start on this machine.")
    for output in (unfit.stdout, doctor.stdout):
        assert output.count("the Tesla T4 has 7.5") >= 5
    assert not machine.launches
