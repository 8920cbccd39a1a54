"""A change to one file, in the form that git gives it."""

import os
import re
import stat

from crosswave.porting.project.differences import unified_diff
from crosswave.porting.project.versions import Version


def patch(old_path: str, path: str, old: Version | None, new: Version | None) -> bytes:
    before, after = _quoted(f"a/{old_path}"), _quoted(f"b/{path}")
    lines = [b"diff --git %b %b" % (before, after)]
    if old is None and new:
        lines.append(b"new file mode %o" % _git_mode(new))
    elif new is None and old:
        lines.append(b"deleted file mode %o" % _git_mode(old))
    elif old and new and _git_mode(old) != _git_mode(new):
        lines += [b"old mode %o" % _git_mode(old), b"new mode %o" % _git_mode(new)]
    if old and old_path != path:
        lines += [b"rename from " + _quoted(old_path), b"rename to " + _quoted(path)]
    before, after = before if old else b"/dev/null", after if new else b"/dev/null"
    old_text, new_text = _text(old), _text(new)
    if old_text is None or new_text is None:
        return b"\n".join([*lines, b"Binary files %b and %b differ\n" % (before, after)])
    if hunks := b"".join(unified_diff(old_text, new_text)):
        lines += [b"--- " + before, b"+++ " + after]
    return b"\n".join([*lines, hunks])


def _text(version: Version | None) -> bytes | None:
    if version is None:
        return b""
    is_link = stat.S_ISLNK(version.mode) and isinstance(version.content, bytes)
    return os.fsencode(version.content) if is_link else version.text


def _git_mode(version: Version) -> int:
    if stat.S_ISLNK(version.mode):
        return stat.S_IFLNK
    return 0o100755 if version.mode & stat.S_IXUSR else 0o100644


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%03o" % match[0][0], name)
    return name if escaped == name and b" " not in name else b'"%b"' % escaped
