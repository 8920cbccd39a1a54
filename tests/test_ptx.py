"""The rewriting of inline PTX. tests/programs/ptx.cu checks what the instructions compute."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import run_here

from crosswave.porting.edits import Edit, apply_edits
from crosswave.porting.lexer import code_tokens
from crosswave.porting.ptx.rewrite import replacements
from crosswave.retarget.ptx import forms, syntax

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def rewritten(source):
    """As `port` writes it."""
    return apply_edits(source, map(Edit._make, replacements(source, code_tokens(source))))


def line_ends(source):
    return re.findall(rb"\r\n|\r|\n", source)


@pytest.mark.parametrize(
    "source",
    [
        b'asm volatile("rdtsc" : "=a"(low), "=d"(high));',
        b'asm("movl %1, %0; addl $1, %0" : "=r"(a) : "r"(b));',
        b'asm(".intel_syntax noprefix; add eax, 1; .att_syntax");',
        b'asm volatile("v_add_f32 %0, %1, %2" : "=v"(a) : "v"(b), "v"(c));',
        b'asm volatile("s_trap 2");',
        b'asm volatile("" ::: "memory");',
        b'asm volatile("" : "+r"(kept));',
        b'asm("vadd.f32 q0, q1, q2" ::: "q0");',
        b'int renamed(int) __asm__("other_name");',
        b'int renamed(int) __asm__("trap");',
        b'// asm("mov.u32 %0, %%laneid;" : "=r"(x));',
        b'puts("asm(\\"trap;\\");");',
    ],
)
def test_other_assembly_is_left_alone(source):
    assert rewritten(source) == source


@pytest.mark.parametrize(
    "source",
    [
        b'#define OP "add"\nasm(OP ".u32 %0, %0, 1;" : "+r"(x));',
        b'#define DO(op, x) asm(#op ".u32 %0, %0, 1;" : "+r"(x))\nDO(add, y);',
        b'#define DO(op, c) asm(op " %0, %0, 1;" : "+" #c(x))\n'
        b'#define BOTH(t) DO("add." #t, r)\nBOTH(u32)',
        b"#define TEXT(x) #x\n#define N 1\n#define OF(x) TEXT(x)\n"
        b'asm("add.u32 %0, %0, " OF(N) ";" : "+r"(x));',
        b'#define DO(op) asm(ELSEWHERE(op) ".u32 %0, %0, 1;" : "+r"(x))\nDO(add);',
        b'asm(\n#ifdef A\n"sub"\n#elif B\n"min"\n#else\n"add"\n#endif\n'
        b'".u32 %0, %0, 1;" : "+r"(x));',
    ],
)
def test_text_from_macros_and_conditionals_is_followed(source):
    assert b'(cw_text, "add.u32 %0, %0, 1;") == 0' in rewritten(source)


@pytest.mark.parametrize(
    "operands", [b'"r"(a) "l"(b)', b'"r"(a), POINTER(b)', b'"r"(a),\n"l"\n(b)']
)
def test_operands_are_found_in_every_spelling_that_nvcc_takes(operands):
    result = rewritten(b'asm("st.u8 [%1], %0;" ::' + operands + b");")

    assert re.search(rb"cw_operand0 =\s+\(a\);.*cw_operand1 =\s+\(b\);.*op_store", result, re.S)


# The parser, on well-formed text.

names = st.sampled_from(["t", "%r1", "p", "$x", "_a1"])
integers = st.integers(0, 2**64 - 1).flatmap(
    lambda n: st.sampled_from([str(n), hex(n), f"0{n:o}U"])
)
values = names | integers | st.sampled_from(["%0", "%12", "0f3F800000", "1.5e3", "%tid.x"])
sums = st.lists(values, min_size=1, max_size=3).map(lambda terms: " + ".join(terms))
arguments = st.one_of(
    sums,
    sums.map("[ {} ]".format),
    st.lists(names, min_size=1, max_size=4).map(lambda items: "{ " + " , ".join(items) + " }"),
    st.tuples(names, names).map(" | ".join),
)
instructions = st.tuples(
    st.sampled_from(["", "@ p", "@ ! p"]),
    st.sampled_from(["add.u32", "ld.global.L1::no_allocate.v2.f32", "trap"]),
    st.lists(arguments, max_size=4),
)
gaps = st.sampled_from([" ", "\n\t", "\r\n", " /* ; } */ ", " // {;\n"])


def spelled(argument):
    expressions = [" ".join(word.text for word in words) for words in argument.expressions]
    pattern = {"": "{}", "|": "{}", "[": "[ {} ]", "{": "{{ {} }}"}[argument.brackets]
    return pattern.format((" | " if argument.brackets == "|" else " , ").join(expressions))


@SEEDED
@given(st.lists(instructions, max_size=5), st.data())
def test_parsing_gives_back_what_was_written_whatever_the_spacing(program, data):
    text = " ".join(f"{guard} {opcode} {' , '.join(rest)} ;" for guard, opcode, rest in program)

    items = syntax.parse("".join(word + data.draw(gaps) for word in text.split()))

    found = [(len(i.guard), i.opcode, [spelled(a) for a in i.arguments]) for i in items]
    assert found == [(len(guard.split()[1:]), opcode, rest) for guard, opcode, rest in program]


@SEEDED
@given(st.integers(0, 2**64 - 1))
def test_integers_read_the_same_in_every_base(number):
    for text in (str(number), f"0X{number:X}", f"0{number:o}", f"0b{number:b}U"):
        assert syntax.words(text) == [syntax.Word("integer", text)]
        assert syntax.integer_value(text) == number


# The whole rule, on anything.

PTX_SCRAPS = [
    *("add.u32", "mov.b64", "ld.shared.v2.f32", "setp.lt.s32", "vadd4.u32.u32.u32", "bra"),
    *("vmad.s32.s32.s32", "%0", "%1", "%1.b3", "%9", "%%tid.x", "%=", "p", "_", "1", "0x", "09"),
    *("1e999", "0f3F800000", ".reg", ".pred", ".pragma", "L:", r"\n", r"\"", r"\xff", "/*", "//"),
    *";;;,,,{}[]()|@!-+<>",
]
CPP_SCRAPS = [
    *(b"asm(", b"asm volatile (", b'"mov.u32 %0, 1;"', b'"{ .reg .b32 t;"', b'"=r"(x)', b'"0"(y)'),
    *(
        b"#define M(x) ",
        b"#define M ",
        b"M",
        b"M(",
        b"#x",
        b"\n#if A\n",
        b"\n#else\n",
        b"\n#endif\n",
    ),
    *(b":", b"::", b",", b"(", b")", b");", b"{", b"}", b"\n", b"\r\n", b" \\\n", b"/*\xff\n*/"),
    *(b'R"(trap;\n)"', b"__CUDA_ARCH__", b"<< <"),
]


@SEEDED
@given(st.lists(st.sampled_from(PTX_SCRAPS), max_size=14), st.sampled_from(["\n", "\r\n", "\\\n"]))
def test_any_ptx_is_translated_or_refused_within_its_own_lines(scraps, end):
    source = f'a;\nasm("trap; {" ".join(scraps)}"{end}: "=r"(x){end}: "r"(y{end}+ 1));b;'.encode()

    result = rewritten(source)

    assert result.startswith(b"a;\n") and result.endswith(b"});b;")
    assert b"op_trap" in result or b"CW_PTX_REFUSE" in result
    assert line_ends(result) == line_ends(source)
    assert result.count(b"{") == result.count(b"}") or b"CW_PTX_REFUSE" in result


@SEEDED
@given(st.lists(st.sampled_from(CPP_SCRAPS), max_size=25).map(b"".join))
def test_any_source_keeps_its_lines(source):
    for text in (source, b"asm(" + source + b");", b'#define A(x) asm("trap;" ' + source + b")"):
        assert line_ends(rewritten(text)) == line_ends(text)


def test_macros_that_never_stop_growing_are_given_up_on():
    source = (
        b'#define A A A B B\n#define B(x) B(x x x) A\n#define C(x) asm("trap;" A x) C(x x)\nC(A)'
    )

    assert b"cannot be followed" in rewritten(source)


# Through the compiler.

OPERANDS = {"d|p": "%0|p", "[a]": "[%1]", "d": "%0", "p": "p", "carry": None}


def operand(shape, count):
    if not shape.startswith("{"):
        return OPERANDS.get(shape, "%0")
    return "{" + ", ".join(["%0"] * int(shape.partition("*")[2] or count)) + "}"


def every_form():
    """Enough instructions that each modifier and type of each row occurs in one."""
    for form in (form for group in forms.forms().values() for form in group):
        choices = [*form.modifiers, *form.types]
        for turn in range(max((len(c.words) + c.is_optional for c in choices), default=1)):
            words = [[*c.words, *[""] * c.is_optional] for c in choices]
            suffixes = [options[turn % len(options)] for options in words]
            vector = [int(word[1]) for word in suffixes if word in ("v2", "v4", "v8")]
            count = vector[0] if vector else 2 if form.opcode == "mov" else 1
            operands = [operand(shape, count) for shape in form.operands]
            opcode = ".".join(filter(None, [form.opcode, *suffixes]))
            yield f"{opcode} {', '.join(filter(None, operands))};"
    for register in forms.special_registers():
        yield f"mov.u64 %0, {register.replace('%', '%%')};"


def test_every_row_of_the_tables_compiles(tmp_path):
    statement = 'asm("{{ .reg .pred p; {} }}" : "+l"(*x) : "l"(x));\n'
    cases = [f"if (n == {n}) {statement.format(t)}" for n, t in enumerate(every_form())]
    # Time grows faster than a kernel's size, and barriers with a count change a whole kernel.
    barriers = [case for case in cases if re.search(r"; bar", case)]
    rest = [case for case in cases if case not in barriers]
    groups = [barriers, *(rest[n : n + 24] for n in range(0, len(rest), 24))]
    kernel = "__global__ void kernel{}(long* x, int n) {{\n{}}}\n"
    source = "".join(kernel.format(n, "".join(g)) for n, g in enumerate(groups)) + "int main() {}\n"
    (tmp_path / "all.cu").write_text(source)
    refused = re.findall(rb'CW_PTX_REFUSE\(\d+, "(.*?);', rewritten(source.encode()))
    assert all(reason.endswith(b"has a number of threads") for reason in refused)

    words = ["-std=c++11", "--offload-arch=gfx90a", "all.cu"]
    assert "warning" not in run_here(*words, cwd=tmp_path, command="crosswave-nvcc").stderr


REFUSED = r"""
__device__ void unused(int x) { asm("mov.u32 %0, %%gridid;" : "=r"(x)); }
__device__ void stop() { asm volatile("{ exit; }"); }
template <bool wanted> __device__ void maybe() { if (wanted) asm("ret.uni;"); }
__global__ void kernel(int* x) {
#if __CUDA_ARCH__ >= 900
  asm volatile("wgmma.fence.sync.aligned;");
#endif
  if (*x) stop();
  asm volatile("bar.arrive 1;");
  asm("add.u32 %0, %0, missing;" : "+r"(*x));
  asm("mov.u32 %0, %%pm0;" : "=r"(x[1]));
  stop();
  maybe<false>();
}
int main() {}
"""


def test_one_build_refuses_each_statement_that_is_used_and_no_other(run_source):
    errors = run_source(REFUSED, status=None).stderr

    assert sorted(
        re.findall(r"main\.cu:(\d+):\d+: error: unsupported: inline PTX: '(.*?)'", errors)
    ) == [
        ("10", "bar.arrive"),
        ("11", "missing"),
        ("12", "%pm0"),
        ("3", "exit"),
    ]
    assert "bar.arrive needs a number of threads" in errors
