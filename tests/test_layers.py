"""Data flows one way, so each package imports only those before it."""

import ast
from pathlib import Path

import pytest

import arena_bench

ROOT = Path(arena_bench.__file__).parent
COMMON = {"errors", "limits", "files", "devices", "settings", "options", "settings_reader"}
COMMON |= {"secrecy", "thumbnails", "user_code", "model_kind", "openai_service"}
MAY_IMPORT = {
    "protocol": set(),
    "collection": {"protocol"},
    "motifs": {"protocol", "collection", "metrics"},
    "generators": {"protocol", "collection"},
    "metrics": {"protocol", "collection"},
    "reports": {"protocol", "collection"},
    "engine": {"protocol", "collection", "generators", "metrics"},
    "audit": {"protocol", "collection", "generators", "metrics", "engine", "reports", "motifs"},
    "explain": {"protocol", "collection", "generators", "metrics", "reports", "audit"},
}


def imports(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_a_package_imports_only_those_before_it(package):
    found = list(imports(package))
    ours = {parts[1] for parts in found if parts[0] == "arena_bench"}
    assert ours - COMMON - {package} <= MAY_IMPORT[package]
    assert not {"pytest", "_pytest"} & {parts[0] for parts in found}


def test_the_protocol_imports_no_torch_and_does_no_io():
    libraries = {parts[0] for parts in imports("protocol")}
    assert not libraries & {"torch", "PIL", "os", "io", "pathlib", "sqlite3", "subprocess"}
