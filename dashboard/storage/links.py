"""Read-only links and the addresses of live classes. A token counts only while its project names it."""

import re
import secrets
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import orjson

from learnmap.dashboard.storage.disk import content_of, replacing
from learnmap.dashboard.storage.folder import ProjectFolder

LINK = "link.json"


@dataclass(frozen=True)
class Link:
    token: str
    secret: str  # orders the pseudonyms, so it never leaves the server
    shown: dict[str, Any] | None = None  # the attributes that its owner chose; None in a link of format 1


@dataclass(frozen=True)
class Links:
    root: Path
    index: str = "links"  # the folder in which a token finds its project
    file: str = LINK  # in which the project names its token

    def of(self, folder: ProjectFolder) -> Link | None:
        try:
            return Link(**orjson.loads(content_of(folder.path / self.file)))
        except FileNotFoundError:
            return None

    def make(self, folder: ProjectFolder, shown: dict[str, Any]) -> None:
        """Make a link, or change what the project's link shows."""
        link = replace(self.of(folder) or Link(secrets.token_hex(16), secrets.token_hex(16)), shown=shown)
        with replacing(self.root / self.index / link.token) as file:
            file.write(folder.path.relative_to(self.root).as_posix().encode())
        with replacing(folder.path / self.file) as file:
            file.write(orjson.dumps(asdict(link)))

    def revoke(self, folder: ProjectFolder) -> None:
        if link := self.of(folder):
            (folder.path / self.file).unlink(missing_ok=True)
            (self.root / self.index / link.token).unlink(missing_ok=True)

    def follow(self, token: str) -> tuple[ProjectFolder, Link] | None:
        if not re.fullmatch("[0-9a-f]{32}", token):
            return None
        try:
            folder = ProjectFolder(self.root / content_of(self.root / self.index / token).decode())
        except FileNotFoundError:
            return None
        link = self.of(folder)
        return (folder, link) if link and link.token == token else None
