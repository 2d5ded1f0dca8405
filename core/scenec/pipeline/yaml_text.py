"""Reads YAML into a Document. It is loaded only when there is some, since `convert` has none."""

import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MantissaNoDotYAML1_1Warning, MarkedYAMLError, ReusedAnchorWarning, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from scenec import limits
from scenec.errors import UsageError, quoted
from scenec.pipeline.document import Document, Location, has_our_keys
from scenec.runtime.paths import require_file
from scenec.stages.options import plain_key

# Text pasted from a web page has no-break spaces where YAML needs plain ones.
_NO_BREAK = "\N{NO-BREAK SPACE}".encode()
_PASTED_SPACES = re.compile(rb"(?:^|[:,-])(?: |%s)+" % _NO_BREAK, re.MULTILINE)
_HALF_A_LETTER = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")  # The other surrogates stand for bytes in file names.
_MOST_DIGITS = 100


class _AsTyped(float):
    """A number that may be a name, such as 1.10: as text, it is what was typed."""

    text = ""

    def __str__(self) -> str:
        return self.text


def load(path: Path) -> Document:
    """A pipeline's file."""
    require_file(path)
    limits.PIPELINE_BYTES.check(path.stat().st_size, path)
    document = parse(_PASTED_SPACES.sub(lambda run: run[0].replace(_NO_BREAK, b" "), path.read_bytes()), path)
    if not isinstance(document.data, dict):
        raise UsageError("is not a pipeline, which has the keys inputs, passes and outputs", path, 1)
    return document


def parse(text: bytes | str, file: Path | None = None, location: Location = ()) -> Document:
    """Any YAML value, which is to stand at this location of a pipeline. The pipeline's own keys are made plain."""
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = limits.PIPELINE_DEPTH.value
    document = Document({}, file)
    try:
        with warnings.catch_warnings():  # These two are about things that have one plain meaning.
            warnings.simplefilter("ignore", ReusedAnchorWarning)
            warnings.simplefilter("ignore", MantissaNoDotYAML1_1Warning)
            if (root := _composed(text, yaml, file)) is not None:
                _check_expansion(root, file)
                document.data = _plain(root, location, document, yaml)
    except MaxDepthExceededError:
        raise limits.PIPELINE_DEPTH.refusal(yaml.max_depth + 1, file) from None
    except MarkedYAMLError as error:
        raise UsageError(_syntax_message(error), file, (error.problem_mark or error.context_mark).line + 1) from None
    except YAMLError as error:
        raise UsageError(f"is not UTF-8 text ({' '.join(str(error).split()[:12])})", file) from None
    return document


def _composed(text: bytes | str, yaml: YAML, file: Path | None) -> Node | None:
    try:
        root: Node | None = yaml.compose(text)
    except (AssertionError, ValueError, OverflowError):  # ruamel has no error of its own for these.
        raise UsageError("not valid YAML: a %YAML version or a \\U escape is out of range", file) from None
    return root


def _children(node: Node) -> list[Node]:
    if isinstance(node, MappingNode):
        return [part for pair in node.value for part in pair]
    return list(node.value) if isinstance(node, SequenceNode) else []


def _check_expansion(root: Node, file: Path | None) -> None:
    """Aliases load cheaply, and explode when they are walked."""
    level = {root: 1}
    count = 0
    depth = 0
    while level:
        count = count + sum(level.values())
        depth = depth + 1
        limits.PIPELINE_VALUES.check(count, file)
        limits.PIPELINE_DEPTH.check(depth, file)
        below: Counter[Node] = Counter()
        for node, times in level.items():
            for child in _children(node):
                below[child] += times
        level = below


def _plain(node: Node, location: Location, document: Document, yaml: YAML) -> Any:
    """Every alias becomes a copy, so that `--set` changes only the place that it names."""
    line = document.lines.setdefault(location, node.start_mark.line + 1)
    if not str(node.tag).startswith("tag:yaml.org,2002:") or "python/" in str(node.tag):
        raise UsageError(
            f"unknown tag {quoted(str(node.tag))}; put text that starts with ! in quotes", document.file, line
        )
    if isinstance(node, SequenceNode):
        return [_plain(item, (*location, index), document, yaml) for index, item in enumerate(node.value)]
    if isinstance(node, MappingNode):
        yaml.constructor.flatten_mapping(node)
        inherited = len(node.merge or ())
        mapping = {}
        own = set()
        for index, (key_node, value_node) in enumerate(node.value):
            if not isinstance(key_node, ScalarNode):
                message = "a key cannot be a list or a mapping; put text that starts with { or [ in quotes"
                raise UsageError(message, document.file, key_node.start_mark.line + 1)
            key = plain_key(key_node.value) if has_our_keys(location) else str(key_node.value)
            line = key_node.start_mark.line + 1
            if key in own:
                raise UsageError(f"{quoted(key)} is given twice", document.file, line)
            if index >= inherited:
                own.add(key)
            document.lines[*location, key] = line
            mapping[key] = _plain(value_node, (*location, key), document, yaml)
        return mapping
    if node.value == "" and str(node.tag).endswith("null"):
        document.blank.add(location)
    if str(node.tag).endswith(("timestamp", "value")):  # A file may be named 2020-01-01.
        return node.value
    if str(node.tag).endswith("int") and len(node.value) > _MOST_DIGITS:
        raise UsageError(f"{quoted(node.value)} has too many digits", document.file, line)
    if str(node.tag).endswith("int") and re.fullmatch(r"0\d+", node.value):
        return node.value  # A node may be named 007. An option that takes a number parses it.
    if _HALF_A_LETTER.search(node.value):
        raise UsageError(f"{quoted(node.value)} has an escape that is no letter", document.file, line)
    try:
        value = yaml.constructor.construct_object(node)
    except (ValueError, LookupError):
        raise UsageError(f"{quoted(node.value)} is not what its tag says", document.file, line) from None
    if isinstance(value, float) and str(value) != node.value:
        value = _AsTyped(value)
        value.text = node.value
    return value


def _syntax_message(error: MarkedYAMLError) -> str:
    problem, context = error.problem or "", error.context or ""
    if error.problem_mark and re.search(r"\{(path|stem)\}", error.problem_mark.get_snippet() or ""):
        return 'a path with {path} or {stem} in it needs quotes here, as in "{stem}.glb"'
    if "'\\t'" in problem:
        return "YAML does not allow a tab here; use spaces"
    if "double-quoted" in context and "escape" in problem:
        return "in double quotes, a backslash starts an escape; write / in paths"
    if context and error.context_mark and error.problem_mark and error.context_mark.line != error.problem_mark.line:
        context += f" from line {error.context_mark.line + 1}"
    return f"not valid YAML: {', '.join(filter(None, (context, problem)))}"[:300]
