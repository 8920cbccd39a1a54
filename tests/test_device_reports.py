"""`crosswave devices --from`. The expected counts are those that AMD and NVIDIA publish."""

import io
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosswave.cli.main import main
from crosswave.devices.reports.reader import read_report
from crosswave.devices.survey import survey_of
from crosswave.diagnostics import CrosswaveError

COLLECTED = Path(__file__).parents[2] / "shared/data/devices"
# Each GPU's target and compute units.
EXPECTED = {
    "clinfo/gfx1012_rx5500xt.txt": "gfx1012 22, gfx1012 22, gfx1012 22",
    "clinfo/gfx1030_rx6800xt.txt": "gfx1030 72",
    "clinfo/gfx1100_rx7900xtx.txt": "gfx1100 96",
    "clinfo/gfx803_polaris.txt": "gfx803 32",
    "devicequery/nvidia_rtx2070super_gtx1050.txt": "sm_75 40, sm_61 5",
    "hipinfo/gfx1031_rx6750gre.txt": "gfx1031 40",
    "hipinfo/gfx1036_gfx1100.txt": "gfx1036 2, gfx1100 96",
    "hipinfo/gfx906_radeon_pro_vii.txt": "gfx906:sramecc-:xnack- 60",
    "kfd/cpu_node.properties": "",
    "kfd/gfx1032.properties": "gfx1032 32",
    "kfd/gfx1102.properties": "gfx1102 28",
    "kfd/gfx1201.properties": "gfx1201 64",
    "kfd/gfx900_mi25_old_kernel.properties": "gfx900 64",
    "kfd/gfx90a_mi210.properties": "gfx90a:sramecc+ 104",
    "kfd/gfx942_mi300x.properties": "gfx942:sramecc+ 304",
    "kfd/gfx942_mi300x_cpx_partition.properties": "gfx942:sramecc+ 38",
    "kfd/gfx950.properties": "gfx950:sramecc+ 256",
    "rocminfo/gfx1012_rx5500_gfx803_fury.txt": "gfx1012:xnack- 22, gfx803 64",
    "rocminfo/gfx1030_rx6800xt.txt": "gfx1030 72",
    "rocminfo/gfx1035_680m.txt": "gfx1035 12",
    "rocminfo/gfx1035_680m_overridden_as_gfx1030.txt": "gfx1035 12",
    "rocminfo/gfx1100_gfx1201_gfx1031.txt": "gfx1100 96, gfx1201 64, gfx1031 40",
    "rocminfo/gfx1103_780m_with_npu.txt": "gfx1103 12",
    "rocminfo/gfx803_rx580.txt": "gfx803 36",
    "rocminfo/gfx902_vega3_apu.txt": "gfx902:xnack+ 3",
    "rocminfo/gfx902_vega_apu_old.txt": "gfx902:xnack+ 11",
    "rocminfo/gfx90a_gfx906_gfx908_mi210_mi50_mi100.txt": "gfx90a:sramecc+:xnack- 104, "
    "gfx906:sramecc+:xnack- 60, gfx908:sramecc+:xnack- 120",
    "rocminfo/gfx942_mi300x_vf.txt": "gfx942:sramecc+:xnack- 304",
    "vulkan/gfx1010_rx5700xt_radv.json": "gfx1010 40",
    "vulkan/gfx1030_rx6800xt_windows.json": "gfx1030 72",
    "vulkan/gfx1101_rx7800xt_radv.json": "gfx1101 60",
    "vulkan/gfx1101_rx7800xt_windows.json": "gfx1101 60",
    "vulkan/gfx1201_rx9070xt_radv.json": "gfx1201 64",
    "vulkan/gfx803_rx580_radv.json": "gfx803 36",
    "vulkan/gfx90c_renoir_radv_llvmpipe.vulkaninfo.txt": "gfx90c None",
    "vulkan/nvidia_rtx4070_windows.json": "sm_89 46",
}
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "chat": lambda text: f"Voil\xe0 {{my}} GPU:\n```\n{text}```\nthanks!".encode(
        "cp1252", "replace"
    ),
    "quoted": lambda text: re.sub(r"(?m)^", "> ", text).encode(),
    "web page": lambda text: re.sub(r"[ \t]+", " ", text).replace("\n", "\n\n").encode(),
    "markdown": lambda text: re.sub(r"([_*#])", r"\\\1", text).replace("  ", "\xa0 ").encode(),
}

# One RX 6700 XT at 0000:c3:00.0, in the fewest lines of each format.
ONE_CARD = {
    "rocminfo": """Agent 2\n  Name:   gfx1031\n  Marketing Name:  AMD Radeon Graphics\n  Node:  1
  Device Type:  GPU\n  Chip ID:  29663(0x73df)\n  BDFID:  49920\n  Compute Unit:  40
      Name:   amdgcn-amd-amdhsa--gfx1031\n      Name:   amdgcn-amd-amdhsa--gfx10-3-generic\n""",
    "hipInfo": """device#   0\nName:   AMD Radeon RX 6700 XT\npciBusID:   195\npciDeviceID:   0
multiProcessorCount:   20\nwarpSize:   32\ngcnArchName:   gfx1031\n""",
    "AMD's clinfo": """  Platform Name:\t AMD Accelerated Parallel Processing
  Device Type:\t CL_DEVICE_TYPE_GPU\n  Vendor ID:\t 1002h
  Device Topology:\t PCI[ B#-61, D#0, F#0 ]\n  Max compute units:\t 20\n  Name:\t gfx1031\n""",
    "Rusticl": """  Platform Name    rusticl\n  Device Name   AMD Radeon Graphics (radeonsi, navi22)
  Device Vendor ID    0x1002\n  Device UUID    00000000-c300-0000-0000-000000000000
  Device Type    GPU\n  Max compute units    40\n""",
    "kfd": """nodes/1/properties:simd_count 80\nnodes/1/properties:simd_per_cu 2
nodes/1/properties:gfx_target_version 100301\nnodes/1/properties:location_id 49920\n""",
    "vulkan": """{"capabilities": {"device": {"extensions": {}, "properties": {
 "A": {"vendorID": 4098, "deviceID": 29663}, "B": {"activeComputeUnitCount": 40},
 "C": {"pciBus": 195, "pciDevice": 0, "pciDomain": 0, "pciFunction": 0}}}}}\n""",
}


@pytest.fixture
def listed(tmp_path, capsys):
    def run(*reports):
        for number, report in enumerate(reports):
            data = report if isinstance(report, bytes) else report.encode()
            (tmp_path / f"report {number}").write_bytes(data)
        files = [str(tmp_path / f"report {number}") for number in range(len(reports))]
        assert main(["devices", "--json", "--from", *files]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def collected(name):
    if not COLLECTED.is_dir():
        pytest.skip("the collected reports are not beside the checkout")
    return (COLLECTED / name).read_text("utf-8")


def summary(listing):
    gpus = (device for device in listing["devices"] if device["kind"] == "gpu")
    return ", ".join(f"{gpu['target']} {gpu['compute_units']}" for gpu in gpus)


@pytest.mark.parametrize("name", [*EXPECTED, *ONE_CARD])
def test_a_report_reads_the_same_however_it_was_saved(listed, name):
    text = ONE_CARD.get(name) or collected(name)

    clean = listed(text)

    assert summary(clean) == EXPECTED.get(name, "gfx1031 40")
    for how, save in SAVED_AS.items():
        assert listed(save(text)) == clean, how


@pytest.mark.parametrize("one_paste", [False, True])
def test_reports_of_one_machine_merge(listed, one_paste):
    reports = ["\n".join(ONE_CARD.values())] if one_paste else ONE_CARD.values()

    [device] = listed(*reports)["devices"]

    assert (device["name"], device["pci"]) == ("AMD Radeon RX 6700 XT", "0000:c3:00.0")
    assert (device["compute_units"], device["work_group_processors"]) == (40, 20)
    claims = ", ".join(f"{api['api']} {api['units']} {api['unit']}" for api in device["apis"])
    assert claims == "kfd 40 CU, hsa 40 CU, hip 20 WGP, opencl 20 WGP, opencl 40 CU, vulkan 40 CU"


def test_collected_reports_merge_only_within_a_machine(listed):
    names = ["rocminfo/gfx1030_rx6800xt.txt", "clinfo/gfx1030_rx6800xt.txt"]
    # Other cards at the same address.
    names += ["hipinfo/gfx1031_rx6750gre.txt", "vulkan/gfx90c_renoir_radv_llvmpipe.vulkaninfo.txt"]

    assert summary(listed(*map(collected, names))) == "gfx1030 72, gfx1031 40, gfx90c None"


def test_a_name_never_merges_and_an_address_does_not_merge_partitions(listed):
    hip, kfd = ONE_CARD["hipInfo"], ONE_CARD["kfd"]

    assert len(listed(hip, hip.replace("195", "7"))["devices"]) == 2
    assert len(listed(*[hip.replace("195", "0")] * 2)["devices"]) == 2
    assert len(listed(kfd + kfd.replace("nodes/1", "nodes/2"))["devices"]) == 2


@pytest.mark.parametrize("name", ["rocminfo", "hipInfo"])
def test_an_override_is_seen_through(listed, name):
    [device] = listed(ONE_CARD[name].replace("gfx1031", "gfx1030"))["devices"]

    assert (device["target"], device["overridden_as"]) == ("gfx1031", "gfx1030")
    assert "HSA_OVERRIDE_GFX_VERSION" in device["problems"][0]["message"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("Count:   20", "Count:   40"), "gfx1031 40"),  # As with GPU_ENABLE_WGP_MODE=0.
        (("gcnArchName:   gfx1031", "gcnArch:   1031"), "gfx1031 40"),
        (("gfx1031", "gfx1310"), "gfx1310 40"),
    ],
)
def test_other_releases_of_hip(listed, change, expected):
    report = ONE_CARD["hipInfo"].replace(" RX 6700 XT", "").replace(*change)

    assert summary(listed(report)) == expected


@pytest.mark.parametrize(
    ("name", "level", "wave", "units", "mhz", "memory", "cores", "tflops", "bandwidth"),
    [
        ("Quadro RTX 4000", "7.5", 32, 36, 1545, (6501, 256), 2304, "7.119", 416),
        ("Radeon RX 580 Series", "8.0", 64, 36, 1340, (2000, 256), 2304, "6.175", 256),
        ("AMD Radeon Vega 7", "9.0", 64, 7, 2180, (1933, 128), 448, "1.953", 61.8),
        ("", "9.0", 64, 7, 2180, (1933, 128), 448, "1.953", None),
    ],
)
def test_published_peaks_follow_from_units_and_clocks(
    listed, name, level, wave, units, mhz, memory, cores, tflops, bandwidth
):
    [device] = listed(f"""Device 0: "{name}"
  CUDA Capability Major/Minor version number:    {level}
  ({units:03}) Multiprocessors, (128) CUDA Cores/MP:    {128 * units} CUDA Cores
  GPU Max Clock rate:       {mhz} MHz
  Memory Clock rate:        {memory[0]} Mhz
  Memory Bus Width:         {memory[1]}-bit
  Warp size:                {wave}""")["devices"]

    assert (device["cores"], f"{device['peak_tflops']['fp32']:.3f}") == (cores, tflops)
    assert device["peak_gb_per_s"] == pytest.approx(bandwidth, abs=0.1)
    assert device["name"]


def test_advertised_stands_apart_from_expected(crosswave, tmp_path):
    card = "apiVersion = 1.3\nvendorID = 0x1002\ndeviceName = AMD Radeon (RADV GFX1103_R1)\n"
    lists = "Device Extensions: count = 1\n"
    shape = "".join(f"{side}Size = 16\n" for side in "MNK")
    shape += "".join(f"{t}Type = COMPONENT_TYPE_FLOAT16_KHR\n" for t in ("A", "B", "C", "Result"))
    offers = f"{lists}VK_KHR_cooperative_matrix : extension revision 2\n{shape}"
    (tmp_path / "report").write_text(card + card + lists + card + offers)

    _, unknown, absent, present, _ = crosswave(
        "devices", "--from", tmp_path / "report"
    ).stdout.split("\n\n")

    assert "expected of the architecture; no Vulkan driver was seen" in unknown
    assert "not advertised, though expected" in absent
    assert "advertised (16x16x16 fp16->fp16)" in present


def test_a_name_in_json_cannot_steer_the_terminal(listed):
    name = "\x1b[32mAMD\nRadeon\x07\ud800"
    report = {"apiVersion": 4206592, "vendorID": 4098, "deviceName": name}

    [device] = listed(json.dumps({"VkPhysicalDeviceProperties": report}))["devices"]

    assert device["name"] == "AMD Radeon"


def test_a_memory_bank_belongs_to_the_node_in_its_path(listed):
    bank = "nodes/{}/mem_banks/0/properties:size_in_bytes {}\n".format

    [device] = listed(bank(1, 12 << 30) + ONE_CARD["kfd"] + bank(0, 64 << 30))["devices"]

    assert device["memory_bytes"] == 12 << 30


def test_a_tool_that_failed_is_explained(listed):
    listing = listed("ROCk module is loaded\nUnable to open /dev/kfd read-write: Permission denied")

    assert listing["devices"] == []
    assert "'render' group" in listing["probes"][0]["detail"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "it is empty"),
        (b"\x7fELF\xff\xfe hello", "no report of a device"),
        (ONE_CARD["vulkan"][:-9].encode(), "report:3: its JSON is cut short"),
        (b'{"vendorID":' + b"[" * 100_000, "cut short or damaged"),
        (b"simd_count 4\n" * 600, "over 512 devices"),
    ],
    ids=["empty", "binary", "cut", "deep", "many"],
)
def test_a_file_that_is_no_report_is_refused(tmp_path, capsys, data, message):
    (tmp_path / "report").write_bytes(data)

    assert main(["devices", "--from", str(tmp_path / "report")]) == 1
    assert message in capsys.readouterr().err


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(
    st.lists(
        st.sampled_from(re.split(r"(?<=[\n:])", "".join(ONE_CARD.values()))) | st.text(max_size=9)
    ),
)
def test_a_jumbled_report_gives_a_list_or_a_message(pieces):
    try:
        probes = read_report(io.BytesIO("".join(pieces).encode()), "report")
    except CrosswaveError as error:
        assert str(error).startswith("report")
    else:
        assert all(device.name for device in survey_of(probes).devices)
