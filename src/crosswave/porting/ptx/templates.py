"""Works out the text of an `asm` template.

Macros and `#if` can give one template several texts. Those that this file's own definitions and
calls allow are listed, and the compiler picks one by comparing strings. So a missed or wrong guess
leads to a refusal, and never to wrong code.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product

from crosswave.porting.lexer import Token
from crosswave.porting.ptx.macros import Macro, arguments, lines, read_macro

MOST_TEXTS = 128
_MOST_STEPS = 20_000
_DEEPEST = 24
_LONGEST = 1 << 20

_ESCAPE = re.compile(rb"\\(\r\n|[0-7]{1,3}|x[0-9a-fA-F]{1,2}|.)", re.DOTALL)
_ESCAPED = {b"n": b"\n", b"t": b"\t", b"r": b"\r", b"v": b"\v", b"f": b"\f"}
_ESCAPED |= dict.fromkeys((b"\r\n", b"\r", b"\n"), b"")


def _unescape(match: re.Match[bytes]) -> bytes:
    code = match[1]
    if code[:1] in b"01234567":
        return bytes([int(code, 8) & 255])
    if len(code) > 1 and code.startswith(b"x"):
        return bytes([int(code[1:], 16)])
    return _ESCAPED.get(code, code)


def string_value(literal: bytes) -> bytes:
    prefix, _, rest = literal.partition(b'"')
    if prefix.endswith(b"R"):
        fence, _, rest = rest.partition(b"(")
        return rest.removesuffix(b")" + fence + b'"')
    return _ESCAPE.sub(_unescape, rest.removesuffix(b'"'))


def _joined(choices: Iterable[list[bytes]]) -> list[bytes]:
    texts = (b"".join(parts) for parts in islice(product(*choices), MOST_TEXTS))
    return [text for text in texts if len(text) <= _LONGEST]


def _stringified(words: list[Token]) -> Token:
    spaced = (
        b" " + word.text if n and word.start != words[n - 1].end else word.text
        for n, word in enumerate(words)
    )
    return Token("string", b'"' + re.sub(rb'["\\]', rb"\\\g<0>", b"".join(spaced)) + b'"', 0)


class Templates:
    """The macros of one file."""

    def __init__(self, tokens: list[Token]) -> None:
        self._macros: dict[bytes, list[Macro]] = {}
        self._code: list[Token] = []
        self._steps = 0
        for line in lines(tokens):
            if macro := read_macro(line):
                self._macros.setdefault(macro.name.text, []).append(macro)
            elif line and line[0].text != b"#":
                self._code += line

    def texts(self, template: list[Token], in_macro: Macro | None) -> list[bytes]:
        self._steps = 0
        if in_macro is None:
            return list(dict.fromkeys(self._conditional(iter(lines(template)))[0]))
        found = (t for words in self._as_called(template, in_macro, 0) for t in self._expand(words))
        return list(dict.fromkeys(islice(found, MOST_TEXTS)))

    def takes_arguments(self, name: bytes) -> bool:
        return any(macro.parameters is not None for macro in self._macros.get(name, []))

    def _is_spent(self, depth: int) -> bool:
        self._steps += 1
        return self._steps > _MOST_STEPS or depth > _DEEPEST

    def _conditional(
        self, rest: Iterator[list[Token]], depth: int = 0
    ) -> tuple[list[bytes], bytes]:
        """The texts of the lines up to the directive that ends this branch, and its keyword."""
        choices: list[list[bytes]] = []
        words: list[Token] = []
        for line in rest:
            if len(line) < 2 or line[0].text != b"#":
                words += line
                continue
            choices.append(self._expand(words))
            words, keyword = [], line[1].text
            if not keyword.startswith(b"if") or self._is_spent(depth):
                return _joined(choices), keyword
            branches = [b""]
            while keyword not in (b"endif", b""):
                texts, keyword = self._conditional(rest, depth + 1)
                branches += texts
            choices.append(branches)
        return _joined([*choices, self._expand(words)]), b""

    def _as_called(self, words: list[Token], macro: Macro, depth: int) -> Iterator[list[Token]]:
        """The words of a macro's body, with the arguments of each of its calls in place."""
        if not any(word.text in (macro.parameters or ()) for word in words):
            yield words
            return
        callers = [caller for group in self._macros.values() for caller in group]
        for caller in (None, *callers):
            code = caller.body if caller else self._code
            for index in (n for n, word in enumerate(code) if word.text == macro.name.text):
                if self._is_spent(depth) or not (call := arguments(code, index)):
                    return
                written = code[index : call[1]]
                for filled in self._as_called(written, caller, depth + 1) if caller else [written]:
                    if whole := arguments(filled, 0):
                        yield self._substitute(words, macro, whole[0])

    def _substitute(
        self, words: list[Token], macro: Macro, values: list[list[Token]]
    ) -> list[Token]:
        given = dict(zip(macro.parameters or (), values, strict=False))
        result: list[Token] = []
        for word in words:
            if word.text not in given:
                result.append(word)
            elif result and result[-1].text == b"#":
                result[-1] = _stringified(given[word.text])
            else:
                result += [part for value in given[word.text] for part in self._constant(value)]
        self._steps += len(result) // 64
        return result

    def _constant(self, word: Token) -> list[Token]:
        """An argument is expanded before it is passed on, which matters if it is stringified."""
        macros = self._macros.get(word.text, [])
        return macros[0].body if len(macros) == 1 and macros[0].parameters is None else [word]

    def _expand(self, words: list[Token], depth: int = 0) -> list[bytes]:
        choices = []
        index = 0
        while index < len(words):
            word, call = words[index], arguments(words, index)
            index = call[1] if call else index + 1
            if word.kind == "string":
                choices.append([string_value(word.text)])
                continue
            texts: list[bytes] = []
            if call and word.text not in self._macros:
                # Another file's macro. The usual one makes a string of its argument.
                value = [part for given in call[0][0] for part in self._constant(given)]
                texts.append(string_value(_stringified(value).text))
            for macro in self._macros.get(word.text, []):
                if (macro.parameters is None) == (call is None) and not self._is_spent(depth):
                    body = self._substitute(macro.body, macro, call[0] if call else [])
                    texts += self._expand(body, depth + 1)
            choices.append(texts)
        return _joined(choices)
