"""Which packages may use a target."""

from relocate.core import paths
from relocate.languages.bazel import labels
from relocate.languages.bazel.labels import Label
from relocate.languages.bazel.read.model import BazelModel
from relocate.traced.script import objects


def visibility_of(model: BazelModel, label: Label) -> list[str] | None:
    """None for a target that is not known."""
    package, rule = model.packages.get(label.package), model.rules.get(label)
    if package is None or (rule and rule.kind in ("package_group", "config_setting")):
        return None
    if rule:
        own = [word.text for word in objects.words(rule.attributes.get("visibility", ()))]
        return own if "visibility" in rule.attributes else package.default_visibility
    if label.path not in model.tree:
        return None
    is_mentioned = any(each.label == label and each.package == label.package for each in model.labels)
    return package.exported.get(label.name, package.default_visibility if is_mentioned else [])


def is_visible(model: BazelModel, label: Label, user: str) -> bool:
    """What is not understood is taken to allow it."""
    allowed = None if label.package == user else visibility_of(model, label)
    return allowed is None or any(_allows(model, each, label.package, user, 0) for each in allowed)


def _allows(model: BazelModel, text: str, owner: str, user: str, depth: int) -> bool:
    label = labels.parse(text, owner, model.tree)
    if text.startswith("//visibility:") or (label is None and text.startswith("@")):
        return text.endswith(":public")
    if label and label.name in ("__pkg__", "__subpackages__"):
        return user == label.package or (label.name != "__pkg__" and paths.is_within(user, label.package))
    group = model.rules.get(label) if label else None
    if group is None or depth > 8:
        return True
    packages, includes = (objects.words(group.attributes.get(name, ())) for name in ("packages", "includes"))
    top = labels.workspace_of(model.tree, group.label.package)
    return any(_covers(word.text, paths.relative(user, top)) for word in packages) or any(
        _allows(model, word.text, group.label.package, user, depth + 1) for word in includes
    )


def _covers(pattern: str, package: str) -> bool:
    way = pattern.removeprefix("//")
    is_below = way.endswith("...") and paths.is_within(package, way.removesuffix("...").rstrip("/"))
    return is_below or way in (package, "public")
