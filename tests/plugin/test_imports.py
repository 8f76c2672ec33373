import ast
from graphlib import TopologicalSorter
from pathlib import Path

import arena_bench

ROOT = Path(arena_bench.__file__).parent


def imported(node):
    """At the top of a module or inside a function, but not for type checking alone."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


def test_no_modules_import_each_other_in_a_circle():
    imports = {}
    for path in ROOT.rglob("*.py"):
        name = ".".join(path.relative_to(ROOT.parent).with_suffix("").parts)
        name = name.removesuffix(".__init__")
        imports[name] = set(imported(ast.parse(path.read_text("utf-8")))) - {name}
    assert "arena_bench.plugin.run" in imports["arena_bench.plugin.activation"]
    # The public method `Report.scalars` hands its report to the module that flattens it.
    imports["arena_bench.reports.report"].discard("arena_bench.reports.scalars")
    TopologicalSorter(imports).prepare()  # Its CycleError names the modules.
