"""Packs an installed tree as a wheel: wheel.py TREE NAME VERSION PLATFORM SUMMARY, in the folder that gets it.

pip puts a wheel's scripts in the environment's bin and its data in the environment's top folder, so the tree comes
out whole. A wheel has no symbolic links, so each becomes a copy.
"""

import base64
import hashlib
import stat
import sys
import zipfile
from pathlib import Path


def main(tree: str, name: str, version: str, platform: str, summary: str) -> None:
    stem, tag = f"{name.replace('-', '_')}-{version}", f"py3-none-{platform}"
    record: list[str] = []

    with zipfile.ZipFile(f"{stem}-{tag}.whl", "w") as wheel:

        def add(member: str, content: bytes, mode: int = 0o644) -> None:
            entry = zipfile.ZipInfo(member)
            entry.external_attr = (stat.S_IFREG | mode) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            record.append(f"{member},sha256={digest},{len(content)}\n")

        for file in sorted(path for path in Path(tree).rglob("*") if path.is_file()):
            place = file.relative_to(tree)
            member = f"scripts/{place.name}" if place.parts[0] == "bin" else f"data/{place}"
            add(f"{stem}.data/{member}", file.read_bytes(), stat.S_IMODE(file.stat().st_mode))

        info = f"{stem}.dist-info"
        add(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: {summary}\n".encode())
        add(f"{info}/WHEEL", f"Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n".encode())
        add(f"{info}/RECORD", "".join([*record, f"{info}/RECORD,,\n"]).encode())
        print(wheel.filename)


if __name__ == "__main__":
    main(*sys.argv[1:])
