"""Ports the words of one statement of a Makefile: a value, or the commands of a recipe."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, takewhile
from typing import NamedTuple

from crosswave.porting.build_files import options, toolkit
from crosswave.porting.build_files.changes import Changes, Word
from crosswave.porting.build_files.make_syntax import (
    ASSIGNMENT,
    REFERENCE,
    Call,
    calls,
    is_operator,
    split_words,
)

MAX_NESTING = 50

NVCC = re.compile(r"""[@+"'-]*+(?P<path>(?:[^\s=]*/)?(?P<name>nvcc(?:\.exe)?))["']?""")
_VARIABLE = re.compile(r"""[@+"-]*\$[({]([\w.-]+)[)}]"?""")
_NVCC_NAME = re.compile(r"(?i)(?:\w*_)?(?:nvcc|nvcxx|cudacxx|cudacc|cucc|cuda_compiler)")
_LOOK_UPS = ("which", "where", "command", "type", "test", "[", "dirname", "ls")
_TALK = re.compile(r"[@+-]*(?:echo|printf)")
_COMPILES = re.compile(
    r"-(?:c|dc|dw|fatbin|cubin|ptx)|--(?:compile|device-[cw]|offload-device-only)"
)
_NO_CODE = re.compile(
    r"-(?:E|MM?|V|h|dlink|lib)|--(?:version|help|device-link|lib|emit-static-lib)"
)
_SOURCES = re.compile(r"\.(?:cu|cpp|cc|cxx)\b|\$[({]\w*(?:SRC|SOURCE)", re.IGNORECASE)
_LINKED = re.compile(r"\.[oa]\b|OBJ", re.IGNORECASE)
_NO_PROGRAM = re.compile(r"\.(?!so\b|exe\b|out\b)\w+$|OBJ|PTX|CUBIN|FATBIN|DEP|^$", re.IGNORECASE)
_REDIRECTION = re.compile(r"\d?[<>]")
_OBJECTS = re.compile(r"\$[\^+<?]|\.o\b|OBJ", re.IGNORECASE)


class Context(NamedTuple):
    """What the rest of the file says about a statement."""

    compilers: frozenset[str]  # The variables that hold nvcc.
    relocatable: bool  # Links must join device code.
    rule: str = ""  # The line that a recipe belongs to.


@lru_cache(maxsize=4096)
def is_compiler_name(name: str) -> bool:
    return bool(_NVCC_NAME.fullmatch(name))


class Statement:
    def __init__(self, changes: Changes, context: Context) -> None:
        self.changes = changes
        self.context = context
        self._depth = 0
        self._linked: set[str] = set()
        self._has_platform = options.PLATFORM in changes.text

    def commands(self, span: Word) -> None:
        for is_between, group in groupby(split_words(span), is_operator):
            if not is_between:
                self._linked.clear()
                self._command(list(group))

    def value(self, span: Word, for_nvcc: bool) -> bool:
        """Returns whether it held words, and all of them go."""
        words = split_words(span)
        for_nvcc = for_nvcc or any(map(self._is_compiler, words))
        return self._words(words, for_nvcc) and bool(words)

    def assignment(self, span: Word, for_nvcc: bool) -> bool:
        """Returns whether it now adds nothing, so that it can go."""
        found = ASSIGNMENT.match(span.text)
        if not found and any(map(self._is_compiler, split_words(span))):
            self.commands(span)  # The body of a `define`.
            return False
        if not found:
            return self.value(span, for_nvcc)
        if found[2] == "!=":
            self.commands(span.part(found.end()))
            return False
        return self.value(span.part(found.end()), for_nvcc) and found[2] == "+="

    def calls(self, span: Word) -> None:
        for call in calls(span):
            self._call(call, False)

    def _is_compiler(self, word: Word) -> bool:
        if variable := _VARIABLE.fullmatch(word.text):
            return variable[1] in self.context.compilers or is_compiler_name(variable[1])
        return "nvcc" in word.text and bool(NVCC.fullmatch(word.text))

    def _command(self, words: list[Word]) -> None:
        if _TALK.fullmatch(words[0].text):
            return
        at = next((index for index, word in enumerate(words) if self._is_compiler(word)), None)
        if at is None or any(word.text in ("-x", "-f", "-e") for word in words[at - 1 : at]):
            self._words(words, False, as_file=at is not None)
            return
        compiler, rest = words[at], words[at + 1 :]
        texts = [word.text for word in rest]
        if "--version" in texts or "-V" in texts:
            toolkit.remark_on_version(compiler, self.changes)
        if ("-lib" in texts or "--lib" in texts) and self._archive(compiler, rest):
            return
        self._words(words[: at + 1], False)
        self._words(rest, True)
        is_run = not any(word.text in _LOOK_UPS for word in words[:at])
        if is_run and rest and not any(map(_NO_CODE.fullmatch, texts)):
            self._add_flags(compiler, rest)

    def _add_flags(self, compiler: Word, rest: Sequence[Word]) -> None:
        texts = [word.text for word in rest]
        target, _, needs = self.context.rule.partition(":")
        compiles = any(map(_COMPILES.fullmatch, texts)) or target.rstrip().endswith((".o", ".obj"))
        flags = []
        inputs = " ".join([needs, *texts]).replace(".cu.o", ".o")
        if compiles or _SOURCES.search(inputs) or not _LINKED.search(inputs):
            flags.append(options.ALIASING)
        if self.context.relocatable and not compiles:
            flags += ["-fgpu-rdc", "--hip-link"]
        missing = [flag for flag in flags if flag not in texts]
        self.changes.insert(compiler.end, "".join(f" {flag}" for flag in missing))
        # A variable may hold -c, and clang warns of libraries where nothing is linked.
        if not compiles and not _NO_PROGRAM.search(target.strip()):
            missing = [flag for flag in options.SYSTEM_LIBRARIES if flag not in texts]
            last = [compiler, *takewhile(lambda word: not _REDIRECTION.match(word.text), rest)][-1]
            self.changes.insert(last.end, "".join(f" {flag}" for flag in missing))

    def _archive(self, compiler: Word, rest: Sequence[Word]) -> bool:
        """`nvcc -lib` on objects only puts them in an archive."""
        texts = [word.text for word in rest]
        if "-o" not in texts[:-1] or _SOURCES.search(" ".join([self.context.rule, *texts])):
            return False
        output = texts.pop(texts.index("-o") + 1)
        objects = [text for text in texts if _OBJECTS.search(text) and not text.startswith("-")]
        if objects:
            start = compiler.end - len(compiler.text.lstrip("@+-"))
            self.changes.replace(start, rest[-1].end, " ".join(["$(AR) rcs", output, *objects]))
        return bool(objects)

    def _words(self, words: Sequence[Word], for_nvcc: bool, as_file: bool = False) -> bool:
        """Returns whether all of them go."""
        index, all_go = 0, True
        while index < len(words):
            word, count = words[index], 1
            pair = words[index : index + 2]
            text = None
            if word.text.startswith("-"):
                if for_nvcc and (translation := options.translate(pair, self.changes)):
                    count, text = translation
                    text = self._ported(text, word)
                elif for_nvcc and word.text == "-lgomp":
                    text = "-fopenmp"  # Each compiler then links the runtime that its code calls.
                else:
                    count, text = self._flag(pair if for_nvcc or word.text != "-l" else [word])
            if text is None:
                text = "" if self._other(word, for_nvcc, as_file) else None
            if text:
                self.changes.replace(word.start, words[index + count - 1].end, text)
            elif text is not None:
                self.changes.remove(word.start, words[index + count - 1].end)
            all_go = all_go and text == ""
            index += count
        return all_go

    def _ported(self, text: str, origin: Word) -> str:
        """The words that an option became may name CUDA's folders and libraries in their turn."""
        inner = Changes(text)
        if self._depth < MAX_NESTING:
            statement = Statement(inner, self.context)
            statement._depth = self._depth + 1
            statement.value(Word(0, text), False)
        self.changes.repeat_remarks(inner, origin)
        return inner.result()

    def _flag(self, pair: Sequence[Word]) -> tuple[int, str | None]:
        """Flags of any compiler. Returns what `options.translate` does, with None to go on."""
        word = pair[0]
        count = len(pair) if word.text in ("-l", "-I", "-isystem") else 1
        whole = "".join(word.text for word in pair[:count])
        if whole.startswith("-l") and whole != "-l":
            return self._libraries(whole[2:].split(","), word, count)
        if whole.startswith(("-I", "-isystem")) and toolkit.is_header_folder(whole):
            # Only hipcc defines it by itself.
            if not self._has_platform:
                self.changes.insert(word.start, f"{options.PLATFORM} ")
            self._has_platform = True
        options.port_common_flag(word, self.changes)
        return 1, None

    def _libraries(self, names: list[str], word: Word, count: int) -> tuple[int, str | None]:
        flags = []
        for name in names:
            if library := toolkit.known_library(name, word, self.changes):
                name = toolkit.linked_name(library)
                name = "" if name in self._linked else name
                self._linked.add(name)
            flags += [f"-l{name}"] if name else []
        return (1, None) if flags == [f"-l{name}" for name in names] else (count, " ".join(flags))

    def _other(self, word: Word, for_nvcc: bool, as_file: bool) -> bool:
        """Returns whether the word goes."""
        if inner := list(calls(word)):
            gone = [self._call(call, for_nvcc) for call in inner]
            return gone == [True] and inner[0].whole == word
        toolkit.remark_on_tool(word, self.changes)
        if "nvcc" in word.text and (nvcc := NVCC.fullmatch(word.text.rpartition("=")[2])):
            # hipcc is wherever PATH finds it, unless the file itself is asked about.
            start, end = nvcc.span("name" if as_file else "path")
            offset = word.end - len(nvcc.string)
            self.changes.replace(offset + start, offset + end, "hipcc")
        elif for_nvcc and word.text.startswith('"-Wl\\,'):
            self.changes.rewrite(word, word.text.replace("\\,", ","))
        toolkit.port_paths(word, self.changes)
        return False

    def _call(self, call: Call, for_nvcc: bool) -> bool:
        """Returns whether the call now yields nothing."""
        if self._depth == MAX_NESTING:
            message = f"calls nest more than {MAX_NESTING} deep here"
            self.changes.remark(call.whole, "build-limit", message, "port the rest of it by hand")
            return False
        self._depth += 1
        empty = self._arguments(call, for_nvcc)
        self._depth -= 1
        return empty

    def _arguments(self, call: Call, for_nvcc: bool) -> bool:
        first, last = call.arguments[0], call.arguments[-1]
        match call.function, len(call.arguments):
            case "info" | "warning" | "error", _:
                return False
            case "shell", _:
                self.commands(first)
            case "eval", _:
                return self.assignment(first, for_nvcc)
            case "wildcard" | "realpath" | "abspath" | "dir", _:
                self._words(split_words(first), False, as_file=True)
            case "addprefix", 2 if first.text.rstrip("= ") in ("-Xcompiler", "--compiler-options"):
                self.changes.replace(call.whole.start, last.start, "")
                self.changes.replace(last.end, call.whole.end, "")
                self.value(last, False)
            case "addprefix", 2:
                self.value(last, False)
                return self.value(first, for_nvcc)
            case "patsubst", 3:
                self.value(last, for_nvcc)
                return self.value(call.arguments[1], for_nvcc)
            case "foreach", 3:
                return self.value(last, for_nvcc)
            case "if", _:
                self.value(first, False)
                return all([self.value(branch, for_nvcc) for branch in call.arguments[1:]] or [0])
            case _:
                for argument in call.arguments:
                    self.value(argument, for_nvcc and argument is last)
        return False


def flowing_names(text: str) -> list[str]:
    """The variables whose values reach nvcc as its own options, if this text does."""
    return REFERENCE.findall(re.sub(r"-X(?:compiler|linker)[ =,]+\S+|-ccbin[ =]\S+", "", text))
