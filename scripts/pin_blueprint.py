"""Pins the bundled blueprint in the role and the examples. After changing it, run `python -m scripts.pin_blueprint`."""

from plugins.plugin_utils.blueprint.load import BUNDLED_PIN, BUNDLED_PIN_NAME
from plugins.plugin_utils.blueprint.sources import BUNDLED, COLLECTION
from plugins.plugin_utils.blueprint.tree import digest_of, read_folder


def main() -> None:
    digest, before = digest_of(read_folder(BUNDLED)), BUNDLED_PIN.read_text()
    BUNDLED_PIN.write_text(f"{BUNDLED_PIN_NAME}: {digest}\n")
    for example in COLLECTION.glob("examples/**/*.yml"):
        text = pinned = example.read_text()
        for old in (word for word in before.split() if word.startswith("sha256:")):
            pinned = pinned.replace(old, digest)
        if pinned != text:
            example.write_text(pinned)
    print(digest)


if __name__ == "__main__":
    main()
