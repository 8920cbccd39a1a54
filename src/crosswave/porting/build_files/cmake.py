"""Ports a CMake file from the CUDA language, or the old FindCUDA, to the HIP language."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from crosswave.porting.build_files import cmake_names, options, toolkit
from crosswave.porting.build_files.changes import Changes, Word, reachable
from crosswave.porting.build_files.cmake_flags import port_flags, variables_for_nvcc
from crosswave.porting.build_files.cmake_libraries import Libraries
from crosswave.porting.build_files.cmake_script import Script
from crosswave.porting.build_files.cmake_syntax import Command

_TALK = ("message", "option", "file", "mark_as_advanced")
_CONDITIONS = ("if", "elseif", "else", "endif")
_LANGUAGE_COMMANDS = ("project", "enable_language", "check_language")
_OPTION_COMMANDS = re.compile(r"(?:target|add)_(?:compile|link)_options|add_definitions")
_SCOPES = {"PUBLIC", "PRIVATE", "INTERFACE", "BEFORE"}
_FALSE = {"", "0", "OFF", "NO", "N", "FALSE"}
_HOST_STANDARDS = ("CXX_STANDARD", "CMAKE_CXX_STANDARD")
_HEADERS = re.compile(r"(?:CUDA|CUDAToolkit|CUDA_TOOLKIT)_INCLUDE")
_SEPARATE = "$<$<{}_LANGUAGE:HIP>:-fgpu-rdc>"
_OLD_FLAGS = '"$<$<COMPILE_LANGUAGE:HIP>:SHELL:${hip_flags}>"'
_ARCHITECTURES_HINT = "to choose others, set CMAKE_HIP_ARCHITECTURES to gfx90a or the like"


def port_cmake(changes: Changes) -> None:
    script = Script(changes)
    if not any(_sets_up(command, "HIP", ("hip", "HIP")) for command in script.commands):
        _Port(script).run()
    elif uses := [c for c in script.commands if _sets_up(c, "CUDA", ("CUDA", "CUDAToolkit"))]:
        toolkit.remark_on_own_hip(uses[0].word, changes)


def _sets_up(command: Command, language: str, packages: Sequence[str]) -> bool:
    if command.name == "find_package":
        return any(value in packages for value in command.values[:1])
    return command.name in _LANGUAGE_COMMANDS and bool(_languages(command, language))


def _languages(command: Command, language: str) -> list[Word]:
    named = command.arguments[command.name == "project" :]
    return [word for word in named if word.text in (language, f'"{language}"')]


def _assigned(command: Command) -> tuple[str, list[Word]]:
    """The variable that the command sets or adds to, and the values."""
    values = command.values
    if command.name == "set" and values:
        ends = [index for index, value in enumerate(values) if value in ("CACHE", "PARENT_SCOPE")]
        return values[0], command.arguments[1 : min(ends, default=None)]
    if command.name in ("list", "string") and values[1:] and values[0] in ("APPEND", "PREPEND"):
        return values[1], command.arguments[2:]
    return "", []


class _Port:
    def __init__(self, script: Script) -> None:
        self.script, self.changes = script, script.changes
        commands = script.commands
        self.variables = {_assigned(command)[0] for command in commands}
        self.libraries = Libraries(script, self.variables)
        self.for_nvcc = self._variables_for_nvcc()
        self.enables_language = any(
            c.name in ("project", "enable_language") and _languages(c, "CUDA") for c in commands
        )
        self.interfaces = {
            c.values[0] for c in commands if c.name == "add_library" and "INTERFACE" in c.values
        }

    def run(self) -> None:
        for command in self.script.commands:
            handled = self._structure(command)
            if not self.script.is_dropped(command):
                rest = [word for word in command.arguments if word not in handled]
                if command.name not in _CONDITIONS:
                    self._names(command, rest)
                self._words(command, rest)
        # A condition that goes with its emptied branches needs no remark.
        for command in self.script.kept():
            if command.name in _CONDITIONS:
                self._names(command, command.arguments)
        self._state_versions()
        self.script.finish()

    def _state_versions(self) -> None:
        """Tests of CUDA's version take the branch that the same tests take in ported sources."""
        outermost = None
        for command in self.script.kept():
            if not command.blocks and not command.closes and not command.name.startswith("else"):
                outermost = command
            for found in cmake_names.VERSION.finditer(self._span(command.arguments).text):
                if found[0] not in self.variables and outermost:
                    value = cmake_names.version_value(found[1])
                    statement = f"set({found[0]} {value}) # The version that ported sources see."
                    self.script.require(statement, outermost)

    def _span(self, words: Sequence[Word]) -> Word:
        start, end = (words[0].start, words[-1].end) if words else (0, 0)
        return Word(start, self.changes.text[start:end])

    def _variables_for_nvcc(self) -> set[str]:
        names = set()
        parts: dict[str, list[str]] = defaultdict(list)
        for command in self.script.commands:
            name, values = _assigned(command)
            span = self._span(values if name else command.arguments)
            if name and options.holds_nvcc_options(name, span.text):
                names.add(name)
            if "${" in span.text and (name or "CUDA" in span.text):
                names.update(variables_for_nvcc(span, "NVCC_EXECUTABLE" in span.text))
                parts[name] += variables_for_nvcc(span, True)
        return reachable(names, parts)

    def _structure(self, command: Command) -> set[Word]:
        """Returns the arguments that need nothing more."""
        name, values = command.name, command.values
        if name in _LANGUAGE_COMMANDS:
            for word in _languages(command, "CUDA"):
                self.changes.rewrite(word, "HIP")
                self.script.add_after(
                    command, _language_setup() if name != "check_language" else []
                )
        elif name == "find_package" and values[:1] in (["CUDA"], ["CUDAToolkit"]):
            self._find_package(command)
        elif name in ("cuda_add_executable", "cuda_add_library") and values:
            return self._old_target(command)
        elif name == "cuda_include_directories":
            self.changes.replace(command.start, command.start + len("cuda_"), "")
        elif name == "cuda_select_nvcc_arch_flags":
            self._leave_out(command.word)
            self.script.drop(command)
        elif name.startswith("cuda_"):
            cmake_names.remark_on_name(command.word, self.changes)
        elif name == "set" and values:
            self._set(command)
        elif "PROPERTIES" in values or (name == "set_property" and "PROPERTY" in values):
            return self._properties(command)
        return set()

    def _leave_out(self, architectures: Word) -> None:
        options.remark_on_architectures(architectures, self.changes, _ARCHITECTURES_HINT)

    def _find_package(self, command: Command) -> None:
        kept = [value for value in command.values if value in ("REQUIRED", "QUIET")]
        self.changes.rewrite(self._span(command.arguments), " ".join(["hip", *kept]))
        self.libraries.found("hip", command)
        if command.values[0] == "CUDA" and not self.enables_language:
            lines = ["enable_language(HIP)", *_language_setup()]
            if "REQUIRED" not in kept:
                lines = ["if(hip_FOUND)", *(line and f"  {line}" for line in lines), "endif()"]
            self.script.add_after(command, lines)

    def _old_target(self, command: Command) -> set[Word]:
        """FindCUDA links the runtime by itself, and passes on its own flags and the host's."""
        self.changes.replace(command.start, command.start + len("cuda_"), "")
        target, text = command.arguments[0].text, self.changes.text
        flags = ["${CMAKE_CXX_FLAGS}"] * ("CUDA_PROPAGATE_HOST_FLAGS" not in text)
        flags.append("${CUDA_NVCC_FLAGS}")
        values = command.values
        tail = command.arguments[values.index("OPTIONS") :] if "OPTIONS" in values else []
        if tail:
            self.changes.remove(tail[0].start, tail[-1].end)
            own = Changes(" ".join(word.text for word in tail[1:]))
            port_flags(Word(0, own.text), own, for_nvcc=True, is_string=False)
            self.changes.repeat_remarks(own, tail[0])
            flags += own.result().split()
        keyword = " ${CUDA_LINK_LIBRARIES_KEYWORD}" * ("CUDA_LINK_LIBRARIES_KEYWORD" in text)
        lines = [
            f'string(JOIN " " hip_flags {" ".join(flags)})',
            f"target_compile_options({target} PRIVATE {_OLD_FLAGS})",
            f"target_link_libraries({target}{keyword} hip::host)",
        ]
        self.script.add_after(command, lines)
        return set(tail)

    def _set(self, command: Command) -> None:
        name, values = _assigned(command)
        if name in ("CMAKE_CUDA_SEPARABLE_COMPILATION", "CUDA_SEPARABLE_COMPILATION"):
            if values and values[0].text.strip('"').upper() not in _FALSE:
                kinds = ("COMPILE", "LINK")
                lines = [f"add_{kind.lower()}_options({_SEPARATE.format(kind)})" for kind in kinds]
                self.script.add_after(command, lines)
            self.script.drop(command)
        elif name == "CMAKE_CUDA_COMPILER" or (cmake_names.is_gone(name) and not self._reads(name)):
            # CMake finds ROCm's clang by itself, and refuses hipcc.
            self.script.drop(command)
            if "ARCHITECTURES" in name:
                self._leave_out(command.arguments[0])
        elif values:
            self._setting(name, values[0])

    def _reads(self, name: str) -> bool:
        return f"${{{name}}}" in self.changes.text or f"LISTS {name}" in self.changes.text

    def _setting(self, name: str, value: Word) -> None:
        plain = value.text.strip('"')
        if name.endswith("LANGUAGE") and plain == "CUDA":
            self.changes.rewrite(value, "HIP")
        elif name.endswith("CUDA_STANDARD") and plain in ("98", "03", "11", "14"):
            self.changes.rewrite(value, value.text.replace(plain, "17"))
        elif name in _HOST_STANDARDS and plain in ("98", "11"):
            self.changes.rewrite(value, value.text.replace(plain, "14"))

    def _properties(self, command: Command) -> set[Word]:
        arguments, values = command.arguments, command.values
        first = values.index("PROPERTY" if command.name == "set_property" else "PROPERTIES")
        targets = [word.text for word in arguments[:first] if word.text not in ("TARGET", "APPEND")]
        rest = arguments[first + 1 :]
        step = len(rest) if command.name == "set_property" else 2
        removed: set[Word] = set()
        index = 0
        while index + 1 < len(rest):
            key, end = rest[index].text, index + step
            while "ARCHITECTURES" in key and end < len(rest) and rest[end].text[0].isdigit():
                end += 1
            if key == "CUDA_SEPARABLE_COMPILATION" and rest[index + 1].text.upper() not in _FALSE:
                self._separate(command, targets)
            if key == "CUDA_ARCHITECTURES":
                self._leave_out(rest[index])
            if key in ("CUDA_SEPARABLE_COMPILATION", "CUDA_ARCHITECTURES") or cmake_names.is_gone(
                key
            ):
                removed.update(rest[index:end])
                self.changes.remove(rest[index].start, rest[min(end, len(rest)) - 1].end)
            self._setting(key, rest[index + 1])
            index = end
        if rest and len(removed) == len(rest):
            self.script.drop(command)
        return removed

    def _separate(self, command: Command, targets: Sequence[str]) -> None:
        for target in targets:
            if target not in self.interfaces:
                lines = [
                    f"target_compile_options({target} PRIVATE {_SEPARATE.format('COMPILE')})",
                    f"target_link_options({target} PUBLIC {_SEPARATE.format('LINK')})",
                ]
                self.script.add_after(command, lines)

    def _names(self, command: Command, arguments: Sequence[Word]) -> None:
        whole = self._span(command.arguments).text
        for word in arguments:
            cmake_names.port_names(word, self.changes, is_prose=command.name in _TALK)
            if word.text.strip('"') == "NVIDIA" and "CMAKE_CUDA_COMPILER_ID" in whole:
                self.changes.rewrite(word, word.text.replace("NVIDIA", "Clang"))
            toolkit.remark_on_tool(word, self.changes)
            if word.text.strip('"') == "${CMAKE_CUDA_COMPILER}" and "COMMAND" in whole:
                message = "this command now runs clang, which takes a .cu file for CUDA"
                self.changes.remark(word, "build-cmake", message, "put -x hip before the file")

    def _words(self, command: Command, arguments: Sequence[Word]) -> None:
        whole = self._span(command.arguments).text
        if command.name not in _TALK:
            self.libraries.port(command, arguments)
            self._flags(command, arguments)
        if command.name.endswith("include_directories") and _HEADERS.search(whole):
            self.script.require(f"add_compile_definitions({options.PLATFORM[2:]})", command)

    def _flags(self, command: Command, arguments: Sequence[Word]) -> None:
        name, values = _assigned(command)
        takes_options = bool(_OPTION_COMMANDS.fullmatch(command.name))
        if not name:
            values = list(arguments[command.name.startswith("target_") :])
        span = self._span(values)
        if "-" not in span.text or command.name.startswith("cuda_add"):
            return
        runs_nvcc = bool(re.search("NVCC_EXECUTABLE|CUDA_COMPILER}", span.text))
        for_nvcc = name in self.for_nvcc or runs_nvcc or bool(options.DISTINCT.search(span.text))
        is_string = command.name == "string" or name.startswith("CMAKE_") or "_FLAGS " in span.text
        if runs_nvcc and "--version" in span.text:
            toolkit.remark_on_version(span, self.changes)
        found = Changes(self.changes.text)
        left = port_flags(span, found, for_nvcc=for_nvcc, is_string=is_string)
        if name and left == [] and command.name == "set":
            self.changes.repeat_remarks(found, span)
            self.changes.rewrite(span, '""')
            return
        self.changes.adopt(found, 0)
        if left is None:
            return
        adds = takes_options or (bool(name) and command.name != "set")
        if (adds and _SCOPES.issuperset(left)) or (left == [f"${{{name}}}"] and _is_local(command)):
            self.script.drop(command)


def _is_local(command: Command) -> bool:
    return not {"CACHE", "PARENT_SCOPE"} & set(command.values)


def _language_setup() -> list[str]:
    return Path(__file__).with_name("hip_language.cmake").read_text().splitlines()
