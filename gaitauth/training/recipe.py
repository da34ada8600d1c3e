"""The TOML recipe that describes a training run."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from gaitauth.networks.back_end import BackEndShape
from gaitauth.networks.catalogue import Design
from gaitauth.networks.embedder import Embedder, Preset
from gaitauth.networks.mobile import MobileShape
from gaitauth.runtime.errors import InputError, ReadError

MOBILE_MAX_KB = 600

Share = Annotated[float, Field(ge=0, lt=1)]
Weight = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Augmentation(_Section):
    # Made-up identities
    paces: tuple[Annotated[float, Field(ge=0.7, le=1.4)], ...] = Field(default=(1.0,), min_length=1)
    mirrored_share: Share = 0.5
    reversed_share: Share = 0.25
    trunk_share: Share = 0.15
    wrist_weight: PositiveFloat = 0.3
    # Variation within an identity
    pace_spread: Annotated[float, Field(ge=0, le=0.1)] = 0.05
    time_warp: Annotated[float, Field(ge=0, le=0.1)] = 0.03
    lever_arm_m: Share = 0.02
    filtering: Share = 0.25
    rattle: Share = 0.25
    other_leg: Share = 0.0
    either_side_off_the_leg: bool = False
    cushioned_share: Share = 0.0  # of the windows on the trunk
    gyro_dropout: Share = 0.4


class BackEndRecipe(_Section):
    signature_size: Annotated[int, Field(ge=8, le=240)] = 128
    embedding_size: Annotated[int, Field(ge=8, le=128)] = 128
    anchors: Annotated[int, Field(ge=8, le=4096)] = 384
    whitening_share: Share = 0.25  # of each set's training people, who then do not train the network
    signature_share: Weight = 0.55
    leg_caution: float = 0.8
    side_off_the_leg: Weight = 0.2
    whitening: Annotated[float, Field(ge=0)] = 80.0
    steadying: Annotated[float, Field(ge=0)] = 100.0
    anchor_strength: Weight = 0.75
    anchor_steps: PositiveInt = 1000

    @property
    def shape(self) -> BackEndShape:
        return BackEndShape(self.signature_size, self.embedding_size, self.anchors)


class Recipe(_Section):
    """Without `back_end`, it gives an embedder of mobile-1's kind, which is scored against a cohort."""

    seed: Annotated[int, Field(ge=0)] = 0
    preset: Preset = "mobile"
    datasets: tuple[str, ...] = ("bbmas", "motionsense", "wisdm")
    test_fold: Annotated[int, Field(ge=0, lt=6)] = 3
    validation_share: Share = 0.2  # of the people in a user's own folder
    steps: PositiveInt = 3000
    batch_size: Annotated[int, Field(ge=2)] = 128  # walking windows a step, over all processes
    learning_rate: PositiveFloat = 6e-3
    weight_decay: Annotated[float, Field(ge=0)] = 0.05
    margin: Share = 0.2
    scale: PositiveFloat = 20.0
    checkpoint_every: PositiveInt = 1000
    max_kb: PositiveInt | None = None  # of the int8 graph
    network: MobileShape = MobileShape()
    augmentation: Augmentation = Augmentation()
    back_end: BackEndRecipe | None = None

    @property
    def architecture(self) -> tuple[Preset, MobileShape, BackEndShape | None]:
        return self.preset, self.network, self.back_end.shape if self.back_end else None

    @property
    def size_budget_kb(self) -> int | None:
        return self.max_kb or (MOBILE_MAX_KB if self.preset == "mobile" else None)

    def values(self) -> dict[str, Any]:
        """By dotted key, as in "network.width"."""
        return _dotted(self.model_dump(exclude_none=True))

    def changed(self, settings: Mapping[str, Any]) -> "Recipe":
        """A copy with other values for some keys, which are dotted or nested."""
        settings = _dotted(settings)
        recipe = make_recipe(self.values() | settings, "settings")
        if recipe.preset != "mobile" and any(key.startswith("network.") for key in settings):
            raise InputError(
                f'settings: the keys of [network] shape only the preset "mobile", not "{recipe.preset}"'
            )
        return recipe

    def embedder(self, design: Design | None = None) -> Embedder:
        """An untrained one. `design` is for the preset "own"."""
        return Embedder(*self.architecture, design)


def _dotted(values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        is_section = isinstance(value, Mapping) and value
        flat |= {f"{key}.{inner}": each for inner, each in value.items()} if is_section else {key: value}
    return flat


def _nearest(key: str, keys: Sequence[str]) -> str:
    """A key also matches without its section."""
    spellings = {each.rpartition(".")[2]: each for each in keys} | {each: each for each in keys}
    return spellings[difflib.get_close_matches(key, spellings, 1, 0)[0]]


def make_recipe(values: Mapping[str, Any], source: str) -> Recipe:
    """`values` has dotted or nested keys. Errors name `source`."""
    keys = [*Recipe(back_end=BackEndRecipe()).values(), *Recipe.model_fields]
    nested: dict[str, Any] = {}
    for key, value in sorted(_dotted(values).items(), key=lambda item: "." not in item[0]):
        if key not in keys:
            raise ReadError(f"{source}: unknown key {key!r}; the nearest is {_nearest(key, keys)!r}")
        section, _, name = key.rpartition(".")
        if value != {} or key not in nested:  # an empty table changes nothing
            (nested.setdefault(section, {}) if section else nested)[name] = value
    try:
        return Recipe.model_validate(nested)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise ReadError(f"{source}: {'; '.join(faults)}") from error


def read_recipe(path: Path, **overrides: Any) -> Recipe:
    """Read a recipe file. Overrides that are not None replace its top-level values."""
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ReadError(f"{path}: cannot read the recipe (UTF-8 TOML): {error}") from error
    return make_recipe(
        values | {key: value for key, value in overrides.items() if value is not None}, str(path)
    )
