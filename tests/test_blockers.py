"""A failed build lists everything that stands in its way."""

import re


def blockers(done):
    """Each entry of the closing list, by line, with its way forward."""
    found = re.findall(r"^  main\.cu:(\d+): (.*)\n    hint: (.+)", done.stderr, re.MULTILINE)
    return {int(line): f"{what}; {hint}" for line, what, hint in found}


def test_one_build_lists_every_blocker_in_the_file(run_source):
    lines = [
        "#include <cudnn.h>",
        "#include <cuda_nonesuch.h>",
        '#include "mine.h"',
        "__global__ void child() {}",
        "__global__ void parent() { child<<<1, 1>>>(); }",
        "__device__ void wait() { cudaDeviceSynchronize(); }",
        "",
        "#ifndef __CUDA_ARCH__",
        "void host_only() { cudaFrobnicate(); }",
        "#endif",
        "cudnnHandle_t handle;",
    ]

    found = blockers(run_source("\n".join(lines), status=1))

    assert "cuDNN is not supplied (also at 11)" in found[1]
    assert "cuda_nonesuch.h" in found[2]
    assert "with -I" in found[3]
    assert 5 not in found
    assert "cudaDeviceSynchronize" in found[6]
    assert "cudaFrobnicate" in found[9]


def test_what_is_unsupported_is_named_once_and_only_if_it_is_reached(run_source):
    lines = [
        '__device__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); }',
        '__device__ void unused() { asm volatile("barrier.cluster.arrive;"); }',
        "template <int N> __global__ void odd() { fence(); if (N > 5) unused(); }",
        "int main() { odd<1><<<1, 1>>>(); odd<2><<<1, 1>>>(); }",
    ]

    found = blockers(run_source("\n".join(lines), status=1))

    assert list(found) == [1]
    assert "wgmma" in found[1]


def test_a_flood_of_errors_hides_no_blocker(run_source):
    flood = "".join(f'int wrong{index} = "text";\n' for index in range(50))

    done = run_source(f"{flood}int main() {{ cudaFrobnicate(); }}", status=1)

    assert "30 more errors" in done.stderr
    assert list(blockers(done)) == [51]


def test_a_failed_link_names_each_missing_library(run_source):
    done = run_source("int main() {}", "-lcudnn", "-lnonesuch", status=1)

    assert "cuDNN is not supplied" in done.stderr
    assert "libnonesuch is missing" in done.stderr


def test_what_only_hopper_has_is_refused_by_name(run_source):
    lines = [
        "#include <cooperative_groups.h>",
        "__global__ void __cluster_dims__(2, 1, 1) paired() {}",
        "__device__ void meet() { cooperative_groups::this_cluster().sync(); }",
        "__device__ int rank() { return __clusterRelativeBlockRank(); }",
        "__device__ void wait() { cudaGridDependencySynchronize(); }",
    ]

    found = blockers(run_source("\n".join(lines), status=1))

    assert list(found) == [2, 3, 4, 5]
    assert all("needs compute capability 9.0" in text for text in found.values())
    assert all("no clusters" in found[line] for line in (2, 3, 4))


def test_ptx_that_only_hopper_has_is_refused_with_its_feature(run_source):
    lines = [
        "__global__ void later(int* p) {",
        '  asm volatile("cp.async.bulk.commit_group;");',
        '  asm volatile("barrier.cluster.arrive;");',
        '  asm volatile("mov.u32 %0, %%cluster_ctarank;" : "=r"(*p));',
        "}",
    ]

    found = blockers(run_source("\n".join(lines), status=1))

    assert "TMA needs" in found[2]
    assert "clusters need" in found[3]
    assert "clusters need" in found[4]
