"""NVML's queries, on an emulated MI210 and on a copy of a card's folder in sysfs."""

import os
import shutil
from pathlib import Path

import vendor

from crosswave.cuda.wrappers.catalogue import SHARED_HEADERS

SOURCE = Path(__file__).with_name("driver") / "nvml.c"


def answers(crosswave, folder, *flags):
    build = [
        "cc",
        "-std=c99",
        "-Wall",
        "-Wextra",
        "-Werror",
        SOURCE,
        *flags,
        "-lnvidia-ml",
        "-lcudart",
    ]
    crosswave("exec", "--gpu", "mi210", *build, cwd=folder)
    done = crosswave("exec", "--gpu", "mi210", "--count", "2", "./a.out", cwd=folder)
    return dict(line.split("=") for line in done.stdout.splitlines())


def test_an_emulated_gpu_has_its_data_sheet_and_no_sensors(crosswave, tmp_path):
    assert answers(crosswave, tmp_path) == {
        "early": "Uninitialized",
        "count": "2",
        "index": "1",
        "third": "Invalid Argument",
        "name": "AMD Instinct MI210",
        "short": "Insufficient Size",
        "pci": "00000000:02:00.0",
        "chip": "00001002",
        "total": "64",
        "used": "3",
        "bus": "4096",
        "top": "1700",
        "clock": "1700",
        "later": "3",
        "fans": "0",
        "asked": "Insufficient Size",
        "held": "3",
        "holder": "./a.out",
        **dict.fromkeys(["heat", "power", "fan", "busy", "aperture", "energy"], "Not Supported"),
        **dict.fromkeys(["link", "best link", "lanes", "bios", "mended"], "Not Supported"),
    }


def test_a_cards_sensors_are_read_in_nvmls_units(crosswave, tmp_path):
    files = {
        "device": "0x740f",
        "mem_info_vram_used": 10 << 20,
        "gpu_busy_percent": 93,
        "mem_busy_percent": 40,
        "hwmon/hwmon7/freq1_input": 800_000_000,
        "hwmon/hwmon7/temp2_input": 61_000,
        "hwmon/hwmon7/power1_average": 42_000_000,
        "hwmon/hwmon7/pwm1": 51,
        "hwmon/hwmon7/energy1_input": 9_000_000_000_000,
        "mem_info_vis_vram_total": 256,
        "mem_info_vis_vram_used": 56,
        "current_link_speed": "2.5 GT/s PCIe",
        "max_link_speed": "16.0 GT/s PCIe",
        "current_link_width": 8,
        "vbios_version": "113-D67301-063",
        "ras/umc_err_count": "ue: 1\nce: 5",
    }
    files = {f"0000:02:00.0/{name}": value for name, value in files.items()}
    for node in range(3):
        files[f"topology/nodes/{node}/gpu_id"] = 1000 * node
        files[f"topology/nodes/{node}/properties"] = f"location_id {node << 8}\ndomain 0"
    files |= {"proc/77/vram_1000": 1 << 20, f"proc/{os.getpid()}/vram_2000": 7 << 20}
    for name, value in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")

    # The library is made of this header, which alone can be told of another folder.
    (tmp_path / "nvml.h").write_text(f'#include "{SHARED_HEADERS}/crosswave/nvml.h"')
    calls = ("SetDevice", "Malloc", "DeviceGetPCIBusId")
    (tmp_path / "cuda_runtime_api.h").write_text(
        "".join(f"#define cuda{c} hip{c}\n" for c in calls)
    )

    folders = '-DCW_PCI_FOLDER="."', '-DCW_KFD_FOLDER="."'

    found = answers(crosswave, tmp_path, "-I.", *folders, "-lamdhip64")

    wanted = {"chip": "740f1002", "used": "10", "busy": "93", "clock": "800", "heat": "61"}
    wanted |= {"link": "1", "best link": "4", "lanes": "8", "bios": "113-D67301-063", "fans": "1"}
    wanted |= {"energy": "9000000000", "aperture": "200", "mended": "5", "held": "7"}
    assert found.items() >= (wanted | {"power": "42000", "fan": "20"}).items()


def test_a_port_takes_the_header_with_it(crosswave, tmp_path):
    (tmp_path / "cuda").mkdir()
    shutil.copy(SOURCE, tmp_path / "cuda/main.cu")

    crosswave("port", "cuda", "-o", "hip", cwd=tmp_path)

    vendor.assert_compiles(tmp_path / "hip/main.cu")
