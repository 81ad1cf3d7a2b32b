"""Every setting of the server. Each is an environment variable: LEARNMAP_ and its name in capitals."""

from pathlib import Path
from typing import Annotated, Any, Self

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from learnmap.pipelines.errors import LearnmapError

PREFIX = "LEARNMAP_"


class ServerSettings(BaseSettings):
    """docs/deployment.md explains them. All but the first two apply only to a hosted dashboard."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data: Path = Field(default_factory=lambda: user_data_path("learnmap", appauthor=False))
    cluster: str | None = None

    keep_hours: Annotated[float, Field(gt=0, le=1_000_000)] = 24
    upload_mb: PositiveFloat = 50
    upload_cells: PositiveInt = 10_000_000
    visitor_mb: PositiveFloat = 200
    total_mb: PositiveFloat = 5_000
    visitor_jobs: PositiveInt = 3
    total_jobs: PositiveInt = 30
    job_seconds: PositiveFloat = 300
    read_seconds: PositiveFloat = 25
    memory_mb: PositiveFloat = 1_500
    requests_per_minute: PositiveInt = 900

    hosts: str = ""
    path_prefix: Annotated[str, Field(pattern=r"^[\w/-]*$")] = "/"
    proxies: Annotated[int, Field(ge=0)] = 0
    user_header: str | None = None
    proxy_secret: Annotated[str | None, Field(min_length=16, repr=False)] = None

    @field_validator("path_prefix")
    @classmethod
    def _between_slashes(cls, prefix: str) -> str:
        return f"/{prefix.strip('/')}/".replace("//", "/")

    @model_validator(mode="after")
    def _identity_needs_proof(self) -> Self:
        if self.user_header and not self.proxy_secret:
            raise ValueError(f"{PREFIX}USER_HEADER needs {PREFIX}PROXY_SECRET, or anyone could send it")
        return self


def read_settings(**given: Any) -> ServerSettings:
    """From the environment, except for those that are given."""
    try:
        return ServerSettings(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = PREFIX + str(problem["loc"][0]).upper() if problem["loc"] else "the settings"
        raise LearnmapError(f"Check {name}: {problem['msg'].removeprefix('Value error, ')}.") from None
