"""Tells the kernels that launch from those that do not. With -rdc, the device link does that."""

from crosswave.retarget.job import Job
from crosswave.retarget.launch_table import find_parents, supply_device_runtime


def run(job: Job) -> None:
    if not job.meaning.relocatable:
        supply_device_runtime(job.module, job.library, find_parents(job.module))
