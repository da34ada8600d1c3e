"""Write Java stubs for the few Android classes that Debian's android.jar (API 23) is too old for.

The signatures come from Android's own API listing, so the compiler still checks our calls against the platform.

    python3 stubs.py current.txt android.jar FOLDER
"""

import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

NEWER_CLASSES = {
    "android.app": [
        *("ActivityManager", "Application", "ApplicationExitInfo"),
        *("AlarmManager", "AlarmManager.OnAlarmListener"),
        *("Notification", "Notification.Builder", "NotificationChannel", "NotificationManager"),
    ],
    "android.content": ["Context", "ContextWrapper", "Intent"],
    "android.hardware.biometrics": [
        *(
            "BiometricManager",
            "BiometricManager.Authenticators",
            "BiometricPrompt",
            "BiometricPrompt.Builder",
        ),
        *("BiometricPrompt.AuthenticationCallback", "BiometricPrompt.AuthenticationResult"),
    ],
    "android.os": ["UserManager"],
    "android.security.keystore": ["KeyGenParameterSpec", "KeyGenParameterSpec.Builder", "KeyProperties"],
}
ANNOTATION = re.compile(r'@[\w.]+(\((?:"[^"]*"|[^()])*\))? ')
ANDROID_TYPE = re.compile(r"\bandroid(?:\.[a-z0-9]+)+(?:\.[A-Z]\w*)+")


def declaration(listing: str, package: str, name: str) -> tuple[str, list[str]]:
    """A class's first line and its members."""
    section = listing.split(f"package {package} {{\n")[1].split("\n}\n")[0]
    found = re.search(
        rf"^  (.* (?:class|interface) {re.escape(name)} .*?)\{{\n((?:    .*\n)*)", section, re.MULTILINE
    )
    if found is None:
        raise SystemExit(f"the API listing has no {package}.{name}")
    return ANNOTATION.sub("", found[1]), ANNOTATION.sub("", found[2]).splitlines()


def as_java(member: str, class_name: str, header: str) -> str:
    kind, text = member.split("; //")[0].strip().removesuffix(";").split(" ", 1)
    if kind == "field":
        return f"{text if ' = ' in text else text.replace(' final ', ' ')};"
    head, parameters, tail = re.split(r"[()]", text)
    types = re.findall(r"(?:[^,<]|<.*?>)+", parameters)
    named = ", ".join(f"{each} p{number}" for number, each in enumerate(types))
    if kind == "ctor":
        base = "super(null); " if "extends android.content.ContextWrapper" in header else ""
        return f"public {class_name}({named}){tail} {{ {base}throw null; }}"
    return f"{head}({named}){tail}" + (
        ";" if " interface " in header or " abstract " in head else " { throw null; }"
    )


def stub(listing: str, package: str, name: str, known: set[str]) -> Iterator[str]:
    """Members that mention a class which we lack are left out."""
    header, members = declaration(listing, package, name)
    own_name = name.split(".")[-1]
    header, keyword, interfaces = header.replace(f" {name} ", f" {own_name} ", 1).partition(" implements ")
    yield header + keyword + ", ".join(interfaces.split()) + " {"
    for member in members:
        if known.issuperset(ANDROID_TYPE.findall(re.sub(r'".*"', "", member))):
            yield as_java(member, own_name, header)
    for inner in NEWER_CLASSES[package]:
        if inner.startswith(f"{name}."):
            yield from stub(listing, package, inner, known)
    yield "}"


def main(listing_path: Path, android_jar: Path, folder: Path) -> None:
    listing = listing_path.read_text()
    newer = {f"{package}.{name}" for package, names in NEWER_CLASSES.items() for name in names}
    with zipfile.ZipFile(android_jar) as jar:
        older = {re.sub(r"[/$]", ".", name.removesuffix(".class")) for name in jar.namelist()}
    # A stub hides the inner classes of the class that it replaces.
    known = newer | {name for name in older if name.rpartition(".")[0] not in newer}
    folder.mkdir(parents=True, exist_ok=True)
    for package, names in NEWER_CLASSES.items():
        for name in (name for name in names if "." not in name):
            lines = [f"package {package};", *stub(listing, package, name, known)]
            (folder / f"{name}.java").write_text("\n".join(lines))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
