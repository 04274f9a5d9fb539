"""Settings, from environment variables that start with MAEGERI_."""

from pathlib import Path

import platformdirs
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from maegeri.errors import Fault, InputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MAEGERI_", env_ignore_empty=True, allow_inf_nan=False)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("maegeri"))
    database_url: str | None = None
    lease_seconds: float = Field(default=30, ge=0.5, le=86_400)

    @property
    def kernel_cache(self) -> Path:
        return self.home.expanduser() / "kernels"

    @property
    def default_database(self) -> Path:
        return self.home.expanduser() / "maegeri.sqlite"


def load_settings() -> Settings:
    """The settings in the environment now."""
    try:
        return Settings()
    except ValidationError as error:
        faults = [Fault(f"MAEGERI_{detail['loc'][0]}".upper(), detail["msg"]) for detail in error.errors()]
        raise InputError(faults) from None
