"""Pins the bundled blueprint's digest in the role. After changing it, run `python -m scripts.pin_blueprint`."""

from plugins.plugin_utils.blueprint.load import BUNDLED_PIN, BUNDLED_PIN_NAME
from plugins.plugin_utils.blueprint.sources import BUNDLED
from plugins.plugin_utils.blueprint.tree import digest_of, read_folder

if __name__ == "__main__":
    digest = digest_of(read_folder(BUNDLED))
    BUNDLED_PIN.write_text(f"{BUNDLED_PIN_NAME}: {digest}\n")
    print(digest)
