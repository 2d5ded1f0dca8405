"""Writes the table of X3D's nodes, from Web3D's own package:  pip install x3d && python scripts/make_x3d_nodes.py"""

from collections.abc import Iterator
from pathlib import Path

from x3d import x3d

TABLE = Path(__file__).resolve().parent.parent / "plugins/scenec_plugins/vrml/syntax/nodes-x3d.txt"
HEADING = (
    "# The nodes of X3D 4 (ISO/IEC 19775-1), each with its usual containerField. Under each: type, name, and default, "
    "for each field that holds a value, but `metadata`. Written by scripts/make_x3d_nodes.py."
)
NO_FIELDS = {"DEF", "USE", "IS", "class", "id", "style", "field", "fieldValue", "metadata", "sourceCode"}


def spelt(value: object) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(spelt, value))
    if isinstance(value, str):
        return f'"{value}"'
    return "NULL" if value is None else str(value).upper()


def lines_of(node: type) -> Iterator[str]:
    yield f"{node.NAME()} {node.CONTAINERFIELD_DEFAULT()}"
    for name, default, kind, *_ in node.FIELD_DECLARATIONS():
        name = name.removesuffix("_")  # as in `global_`
        is_a_field = name not in NO_FIELDS or (name == "style" and "FontStyle" in node.NAME())
        if is_a_field and not name.startswith("_"):
            text = f"[{spelt(default)}]" if kind().startswith("MF") else spelt(default)
            yield f"  {kind().replace('Quaternion', 'Vec4f')} {name} {text}"


if __name__ == "__main__":
    classes = [own for name, own in vars(x3d).items() if isinstance(own, type) and not name.startswith("_")]
    nodes = [own for own in classes if hasattr(own, "CONTAINERFIELD_DEFAULT") and own.__name__ != "ProtoInstance"]
    TABLE.write_text("\n".join([HEADING, *(line for node in nodes for line in lines_of(node))]) + "\n", "utf-8")
