#!/bin/sh
# Makes the binaries here, in formats that the toolchain no longer writes or has no tool for.
# LLVM14, LLVM18 and LLVM21 name the bin folders of those releases; glslang is 16.6.
set -eu
cd "$(dirname "$0")"

for version in 2 3; do
  "$LLVM14/clang" -target amdgcn-amd-amdhsa -mcpu=gfx906:sramecc-:xnack+ -nogpulib -O2 \
    -cl-std=CL1.2 -cl-kernel-arg-info -mcode-object-version=$version scale.cl -o v$version.co
done
"$LLVM14/clang" -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O2 -cl-std=CL1.2 \
  -cl-kernel-arg-info -mcode-object-version=4 scale.cl -o v4.co

bundle() {
  tools=$1 output=$2
  shift 2
  "$tools/clang-offload-bundler" -type=o -input=/dev/null -input=v3.co -input=v4.co "$@" \
    -targets=host-x86_64-unknown-linux-gnu,hip-amdgcn-amd-amdhsa--gfx906:sramecc-:xnack+,hipv4-amdgcn-amd-amdhsa--gfx1030 \
    -output="$output"
}
bundle "$LLVM21" plain.bundle
bundle "$LLVM18" compressed1.bundle -compress
COMPRESSED_BUNDLE_FORMAT_VERSION=2 bundle "$LLVM21" compressed2.bundle -compress
COMPRESSED_BUNDLE_FORMAT_VERSION=3 bundle "$LLVM21" compressed3.bundle -compress
"$LLVM21/clang-offload-packager" -o openmp.offload \
  --image=file=v4.co,triple=amdgcn-amd-amdhsa,arch=gfx1030,kind=openmp

glslang --quiet --target-env vulkan1.3 khr.comp -o khr.spv
glslang --quiet --target-env vulkan1.1 nv.comp -o nv.spv
chmod a-x ./*.co
