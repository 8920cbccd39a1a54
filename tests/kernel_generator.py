"""Random kernels that are free of races and of undefined behaviour, with a scalar host check.

A kernel is a few phases, within loops and branches that the whole block takes together, and with
barriers between them. The host runs each phase one thread at a time. A thread reads anywhere, and
writes only to cells that are its own.
"""

import random

_VARIABLES = [f"v{n}" for n in range(5)]
_TYPES = {"8": "unsigned char", "16": "unsigned short", "32": "unsigned", "64": "unsigned long"}
_BLOCKS = [(64, 1), (128, 1), (100, 1), (7, 1), (33, 1), (16, 8), (8, 5), (32, 3), (12, 9), (4, 16)]
_BLOCKS += [(128, 1), (32, 4), (64, 2), (8, 16)]

_FRAME = """
#include <cstdio>
#include <cstring>
#define BOTH __host__ __device__
constexpr int kBlocks = 3, kRow = kBlocks * 128, kIn = 8192, kOut = 8 * kRow;

#define ARRAYS(size) unsigned char a8[size]; unsigned short a16[size]; \\
                     unsigned a32[size]; unsigned long a64[size];
struct Input { ARRAYS(kIn) };
struct Output { ARRAYS(kOut) unsigned total[4], last[kRow]; };
struct Thread { unsigned v0, v1, v2, v3, v4, own[8]; int x, y, local, block, t, n; };

BOTH inline void add(unsigned* cell, unsigned value) {
#ifdef __CUDA_ARCH__
  atomicAdd(cell, value);
#else
  *cell += value;
#endif
}

BOTH inline Thread begin(int x, int y, int block, int width, int height, int n) {
  const int local = y * width + x, t = block * width * height + local;
  return {unsigned(t), 1, unsigned(n), t * 2654435761u, 0, {1, 2, 3}, x, y, local, block, t, n};
}

BOTH inline unsigned digest(const Thread& s) {
  return s.v0 + 3 * s.v1 + 5 * s.v2 + 7 * s.v3 + 11 * s.v4 + s.own[s.v0 % 8];
}

// What a case does to its block. On the device, `count` is 1.
struct Threads {
  template <class Phase>
  BOTH __attribute__((always_inline)) void each(Phase phase) {
    for (int i = 0; i < count; i++) own[i].v4 += phase(own[i]);
  }
  BOTH void share() {
    barrier();
    for (int i = 0; i < count; i++) shared[own[i].local] = digest(own[i]);
    barrier();
  }
  BOTH static void barrier() {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }

  Thread* own;
  int count;
  unsigned* shared;
};

template <class Case>
__global__ void kernel(const Input* in, Output* out, int n) {
  __shared__ unsigned shared[128];
  Thread s = begin(threadIdx.x, threadIdx.y, blockIdx.x, blockDim.x, blockDim.y, n);
  Case::run({&s, 1, shared}, in, out, shared, blockIdx.x, n);
  if (s.v1 % 5) out->last[s.t] = digest(s);
}

template <class Case>
void compare(int number, int width, int height, const Input* in, Output* got, int n) {
  static Output want;
  memset(&want, 0, sizeof want);
  memset(got, 0, sizeof want);
  for (int block = 0; block < kBlocks; block++) {
    Thread threads[128];
    unsigned shared[128];
    for (int i = 0; i < width * height; i++) {
      threads[i] = begin(i % width, i / width, block, width, height, n);
    }
    Case::run({threads, width * height, shared}, in, &want, shared, block, n);
    for (int i = 0; i < width * height; i++) {
      if (threads[i].v1 % 5) want.last[threads[i].t] = digest(threads[i]);
    }
  }
  kernel<Case><<<kBlocks, dim3(width, height)>>>(in, got, n);
  const bool agrees = cudaDeviceSynchronize() == cudaSuccess && !memcmp(got, &want, sizeof want);
  printf("%d %s\\n", number, agrees ? "agrees" : "DIFFERS");
}
"""

_MAIN = """
int main() {
  Input* in;
  Output* out;
  cudaMallocManaged(&in, sizeof *in);
  cudaMallocManaged(&out, sizeof *out);
  for (unsigned long i = 0, r = 1; i < kIn; i++) {
    r = r * 6364136223846793005 + 1442695040888963407;
    in->a8[i] = in->a16[i] = in->a32[i] = in->a64[i] = r ^ r >> 33;
  }
"""


def generate_program(seed: str, kernels: int) -> str:
    """Prints "N agrees" for each kernel that does."""
    generator = random.Random(seed)
    cases, calls = [], []
    for number in range(kernels):
        width, height = generator.choice(_BLOCKS)
        cases.append(_Case(generator, width * height).text(f"Case{number}"))
        n = generator.randrange(1, 6)
        calls.append(f"  compare<Case{number}>({number}, {width}, {height}, in, out, {n});")
    return "\n".join([_FRAME, *cases, _MAIN, *calls, "}\n"])


class _Case:
    def __init__(self, generator: random.Random, threads: int) -> None:
        self.random, self.threads = generator, threads
        self.counters: list[str] = []
        self.reads_shared = self.may_call = False
        # One layout an array, or two threads could meet in a cell.
        self.layouts = {
            bits: generator.choice(
                [
                    "{} * kRow + s.t",
                    "s.t * 8 + {}",
                    "{} * kRow + kRow - 1 - s.t",
                    "{0} / 2 * 2 * kRow + s.t * 2 + {0} % 2",
                    "{} * kRow + s.t * 5 % kRow",
                    "{} * kRow + (s.t + s.n * 70) % kRow",
                ]
            )
            for bits in _TYPES
        }

    def text(self, name: str) -> str:
        memory = "const Input* in, Output* out, const unsigned* shared"
        called = f"BOTH __attribute__((noinline)) static bool called(Thread& s, {memory})"
        called += self.body(4)
        # A call keeps a kernel's waves on stacks of their own. Without one, loops can run them.
        self.may_call = self.random.random() < 0.4
        start = f"{self.phase(3)} b.share();"
        self.reads_shared = True
        run = f"BOTH __attribute__((always_inline)) static void run(Threads b, {memory}, "
        run += f"int block, int n) {{\n{start}\n{self.together(2, 3, [])}\n}}"
        return "\n".join([f"struct {name} {{", called, run, "};"])

    def body(self, length: int) -> str:
        return f"{{\n{self.block(3, length)}\nreturn true;\n}}"

    def phase(self, length: int) -> str:
        return f"b.each([&](Thread& s) __attribute__((always_inline)) {self.body(length)});"

    def together(self, depth: int, length: int, rounds: list[str]) -> str:
        """Statements that all threads of a block reach."""

        def test() -> str:
            number = self.pick("n", "block", "n + block", f"shared[n % {self.threads}]", *rounds)
            return f"({number}) % {self.pick(2, 3)} {self.pick('==', '!=')} {self.pick(0, 1)}"

        def inner(*more: str) -> str:
            return f"{{\n{self.together(depth - 1, self.pick(1, 2), [*rounds, *more])}\n}}"

        def loop() -> str:
            name, end = f"r{depth}", self.pick("n", "2", "block + 1", "n - 2")
            return f"for (int {name} = 0; {name} < {end}; {name}++) {inner(name)}"

        exits = ["return", *["break", "continue"] * bool(rounds)]
        simple = [
            *[lambda: f"{self.phase(2)} b.share();"] * 3,
            lambda: f"b.share(); {self.phase(2)}",
            lambda: f"if ({test()}) {self.pick(*exits)}; {self.phase(1)}",
        ]
        nested = [loop, loop, lambda: f"if ({test()}) {inner()}"]
        nested.append(lambda: f"if ({test()}) {inner()} else {inner()}")
        return "\n".join(self.pick(*simple, *nested * bool(depth)) for _ in range(length))

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def variable(self) -> str:
        return f"s.{self.pick(*_VARIABLES)}"

    def small(self) -> str:
        """An int from 0 to 400 that follows a pattern across the lanes."""
        return self.pick(
            *("s.t", "s.t", "s.x", "s.y", "s.local", "s.block", "s.n", *self.counters),
            lambda: str(self.random.randrange(40)),
            lambda: f"(s.t {self.pick('/', '%', '&', '^')} {self.pick(2, 3, 8, 15, 16, 32, 48)})",
        )

    def index(self) -> str:
        return self.pick(
            lambda: f"{self.small()} + {self.small()}",
            lambda: f"{self.small()} * {self.pick(2, 3, 4, 16)} + {self.small()}",
            lambda: f"600 - {self.small()}",
            lambda: f"unsigned(s.n - 1) + {self.small()}",
            lambda: f"(unsigned char)({self.small()} + s.n * 50)",
            lambda: f"{self.variable()} % kIn",
            lambda: f"(s.t + {self.small()}) % (s.n * 20 + 3)",
            lambda: f"(s.t < s.n * 30 ? s.t : {self.small()})",
        )

    def cell(self, bits: str) -> str:
        column = self.pick(str(self.random.randrange(8)), "s.n", f"({self.variable()} % 8)")
        return f"out->a{bits}[{self.layouts[bits].format(column)}]"

    def value(self, depth: int = 2) -> str:
        """An expression of type unsigned."""
        if depth == 0 or self.random.random() < 0.15:
            shared = [lambda: f"shared[({self.index()}) % {self.threads}]"] * self.reads_shared
            leaf = self.pick(
                *(self.variable, self.variable, self.small, self.small, *shared),
                lambda: f"in->a{self.pick(*_TYPES)}[{self.index()}]",
                lambda: self.cell(self.pick(*_TYPES)),
                lambda: f"s.own[({self.pick(self.small, self.variable)}) % 8]",
            )
            return f"unsigned({leaf})"
        a, b = self.value(depth - 1), self.value(depth - 1)
        return self.pick(
            *[lambda: f"({a} {self.pick('+', '-', '*', '&', '|', '^')} {b})"] * 4,
            lambda: f"({a} {self.pick('<<', '>>')} {self.pick(f'{b} % 32', 1, 3, 4, 31)})",
            lambda: f"({a} {self.pick('/', '%')} {self.pick(f'({b} | 1)', 6, 16, 24)})",
            lambda: f"unsigned(int({a}) {self.pick('/', '%', '>>')} int({b} % 30 + 1))",
            lambda: f"unsigned(long(int({a})) * {b} >> 20)",
            lambda: f"unsigned(float({a} % 1000) * float({b} % 1000))",
            lambda: f"({self.condition(0)} ? {a} : {b})",
        )

    def condition(self, depth: int = 1) -> str:
        order = self.pick("<", "<=", ">", ">=", "==", "!=")
        both = [lambda: f"({self.condition(0)} {self.pick('&&', '||')} {self.condition(0)})"]
        return self.pick(
            lambda: f"{self.small()} {order} {self.small()}",
            lambda: f"{self.small()} {order} {self.pick(0, 1, 15, 16, 31, 32, 64)}",
            lambda: f"{self.value(depth)} % {self.pick(2, 3, 7)} {order} 1",
            lambda: f"s.n {order} 3",
            *both * depth,
        )

    def block(self, depth: int, length: int = 0) -> str:
        return "\n".join(self.statement(depth) for _ in range(length or self.random.randint(1, 3)))

    def statement(self, depth: int) -> str:
        bits = self.pick(*_TYPES)
        exits = ["return false", "return true", *["break", "continue"] * 2 * bool(self.counters)]
        simple = [
            *[lambda: f"{self.variable()} {self.pick('=', '+=', '^=')} {self.value()};"] * 3,
            lambda: f"{self.cell(bits)} = {self.value()};",
            lambda: self.neighbours(bits),
            lambda: f"s.own[({self.pick(self.small, self.variable)}) % 8] = {self.value(1)};",
            lambda: f"add(&out->total[({self.small()}) % 4], {self.value(1)});",
            lambda: f"if (({self.condition()}) && ({self.condition()})) {self.pick(*exits)};",
            *["{ Thread c = s; if (called(c, in, out, shared)) s.v1 += digest(c); }"]
            * self.may_call,
        ]

        def braced() -> str:
            return f"{{\n{self.block(depth - 1)}\n}}"

        nested = [
            lambda: f"if ({self.condition()}) {braced()}",
            lambda: f"if ({self.condition()}) {braced()} else {braced()}",
            lambda: self.loop(depth),
            lambda: self.loop(depth),
            lambda: self.switch(depth),
        ]
        return self.pick(*nested) if self.random.random() < 0.16 * depth else self.pick(*simple)

    def neighbours(self, bits: str) -> str:
        """Accesses that lie side by side, as the fields of a struct do."""
        start, count = f"{self.small()} * {self.pick(2, 3, 4)}", self.pick(2, 4, 8)
        values = ", ".join(f"in->a{bits}[{start} + {k % 3}]" for k in range(count))
        stores = (f"out->a{bits}[{self.layouts[bits].format(k)}] = r[{k}];" for k in range(count))
        return f"{{ const {_TYPES[bits]} r[] = {{{values}}}; {' '.join(stores)} }}"

    def loop(self, depth: int) -> str:
        name = f"i{len(self.counters)}"
        start = self.pick("0", "0", f"({self.small()}) % 3")
        end = self.pick("s.n", "3", f"({self.small()}) % 5", f"int({self.value(1)} % 5)")
        self.counters.append(name)
        body = self.block(depth - 1)
        self.counters.pop()
        return f"for (int {name} = {start}; {name} < {end}; {name}++) {{\n{body}\n}}"

    def switch(self, depth: int) -> str:
        arms = (f"case {k}: {self.block(depth - 1, 1)} {self.pick('break;', '')}" for k in range(3))
        return "\n".join([f"switch ({self.value(1)} % 4) {{", *arms, "}"])
