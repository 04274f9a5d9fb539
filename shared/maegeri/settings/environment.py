"""Settings, from environment variables that start with MAEGERI_."""

from pathlib import Path

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from maegeri.errors import Fault, InputError
from maegeri.settings import folders


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MAEGERI_", env_ignore_empty=True, allow_inf_nan=False)

    home: Path = Field(default_factory=folders.home)
    database_url: str | None = None
    broker_url: str | None = None
    broker_password: str | None = Field(default=None, repr=False)
    api_keys: str = Field(default="", repr=False)
    lease_seconds: float = Field(default=15, ge=0.5, le=86_400)
    max_active_jobs: int = Field(default=20_000, ge=1)
    # For each holder of a personal key.
    quota_jobs: int | None = Field(default=None, ge=1)
    quota_megabytes: float | None = Field(default=None, gt=0)
    # A request ends before a client would give up on it, and send it again.
    max_request_seconds: float = Field(default=100, gt=0)
    max_request_megabytes: float = Field(default=2000, gt=0)
    max_slice_seconds: float = Field(default=3600, gt=0)
    max_slice_megabytes: float = Field(default=8000, gt=0)

    @field_validator("api_keys")
    @classmethod
    def _fit_for_a_header(cls, keys: str) -> str:
        if not (keys.isascii() and keys.isprintable()):
            raise ValueError("Keys should be printable ASCII, separated by commas.")
        return keys

    @property
    def keys(self) -> list[str]:
        return [key.strip() for key in self.api_keys.split(",") if key.strip()]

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
