"""Every setting of the server. Each is an environment variable: LEARNMAP_ and its name in capitals."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from learnmap.dashboard.hosting.memory import host_megabytes, megabytes_of
from learnmap.pipelines.errors import LearnmapError

PREFIX = "LEARNMAP_"
SMALL_HOST_MB = 900
RESERVED_MB = 70  # for gunicorn's own process, and the libraries' code
ROOM_FOR_TWO_MB = 3_500


def _by_memory(default: Callable[[float], float]) -> Any:
    """Make a field whose default is worked out from the megabytes of memory that the host gives."""
    return Field(default_factory=lambda earlier: default(earlier["host_mb"]))


class ServerSettings(BaseSettings):
    """docs/deployment.md explains them. All but the first four apply only to a hosted dashboard."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data: Path = Field(default_factory=lambda: user_data_path("learnmap", appauthor=False))
    cluster: str | None = None
    classroom_host: str | None = None
    classroom_port: Annotated[int, Field(ge=0, le=65_535)] = 8051

    host_mb: PositiveFloat = Field(default_factory=host_megabytes)
    web_processes: PositiveInt = _by_memory(lambda mb: 1 if mb < ROOM_FOR_TWO_MB else 2)
    keep_hours: Annotated[float, Field(gt=0, le=1_000_000)] = 24
    upload_mb: PositiveFloat = _by_memory(lambda mb: min(50, max(mb - 400, 100) // 16))
    upload_cells: PositiveInt = _by_memory(lambda mb: min(10_000_000, int(max(mb - 400, 100)) * 4_000))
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

    @property
    def share_mb(self) -> float:
        """The memory for one web process together with its worker and its reader."""
        return (self.host_mb - RESERVED_MB) / self.web_processes

    def spare_mb(self) -> float:
        """Return what the web process that asks now leaves of its share."""
        return max(0, round(self.share_mb - megabytes_of(os.getpid())))

    def limit_mb(self) -> float:
        """Return what one job or one reader may use now."""
        return min(self.memory_mb, self.spare_mb())

    @property
    def is_small(self) -> bool:
        """Whether memory is too short to keep a worker waiting for jobs."""
        return self.host_mb < SMALL_HOST_MB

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
