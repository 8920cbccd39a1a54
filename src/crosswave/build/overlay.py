"""Shows clang rewritten files under their own names, leaving the user's tree untouched."""

import json
from collections.abc import Mapping
from pathlib import Path

from crosswave.build.sources import SourceFile


def overlay_flags(files: Mapping[Path, SourceFile], scratch: Path) -> list[str]:
    roots = []
    for index, (path, file) in enumerate(files.items()):
        if file.rewritten is not None:
            copy = scratch / f"rewritten-{index}"
            copy.write_bytes(file.rewritten)
            roots.append({"type": "file", "name": str(path), "external-contents": str(copy)})
    if not roots:
        return []
    overlay = scratch / "overlay.json"
    # Without external names, diagnostics, __FILE__ and dependency lists name the user's files.
    description = {"version": 0, "use-external-names": False, "roots": roots}
    overlay.write_text(json.dumps(description, ensure_ascii=False), "utf-8", "surrogateescape")
    return ["-ivfsoverlay", str(overlay)]
