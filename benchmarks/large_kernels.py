"""CUDA programs whose one kernel is as long as is asked for."""

import random

_MAIN = """
int main() {
  float* data;
  cudaMallocManaged(&data, 1 << 20);
  const auto start = std::chrono::steady_clock::now();
  large<<<1, 256>>>(data, data + (1 << 17), 8);
  cudaDeviceSynchronize();
  printf("%f\\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return cudaGetLastError() != cudaSuccess;
}
"""


def _program(body: list[str]) -> str:
    start = ["#include <chrono>", "#include <cstdio>"]
    start += ["__global__ void large(float* out, const float* in, int n) {"]
    start += ["__shared__ float tile[4096];", "const int t = threadIdx.x;"]
    return "\n".join([*start, *body, "}", _MAIN])


def unrolled_product(lines: int, salt: int) -> str:
    """A register-tiled product with its inner loop written out: one huge block."""
    pairs = [(i, j) for i in range(8) for j in range(8)]
    body = [f"float s{i}{j} = {salt}, " + f"a{i}{j}, b{i}{j};" for i, j in pairs]
    body += ["for (int step = 0; step < n; step++) {"]
    body += [f"tile[t + {256 * k}] = in[step * 4096 + t + {256 * k}];" for k in range(16)]
    body += ["__syncthreads();"]
    for k in range((lines - 150) // 80 + 1):
        body += [f"a{i}0 = tile[{k * 64 + i * 8} + t / 16];" for i in range(8)]
        body += [f"b0{j} = tile[{2048 + k * 64 + j * 16} + t % 16];" for j in range(8)]
        body += [f"s{i}{j} += a{i}0 * b0{j};" for i, j in pairs]
    body += ["__syncthreads();", "}"]
    return _program(body + [f"out[t + {256 * (8 * i + j)}] = s{i}{j};" for i, j in pairs])


def branching_mixture(lines: int, salt: int) -> str:
    """Arithmetic, divergent branches and loops, gathers and stores, in a fixed random order."""
    generator = random.Random(1)
    body = [f"float v{n} = in[t + {n}] + {salt};" for n in range(8)]
    while len(body) < lines:
        a, b, c = (f"v{n}" for n in generator.sample(range(8), 3))
        k = generator.randrange(1, 100)
        plain = [f"{a} = {a} * {b} + {k}.5f;", f"{b} -= {c} * {a};", f"{c} += in[t + {k}];"]
        body += generator.choice(
            [
                plain,
                plain,
                [f"if ({a} > {b}) {{", *plain, f"out[t + {256 * k}] = {c};", "}"],
                [f"for (int i = 0; i < (t & {k % 4}); i++) {{", *plain[:2], "}"],
                [f"{a} += in[(t * t + {k}) & 1023];"],
            ]
        )
    return _program(body + [f"out[t + {256 * n}] = v{n};" for n in range(8)])
