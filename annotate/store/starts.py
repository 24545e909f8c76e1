"""The earlier model that a project started from, and how the project compares with it."""

import json
from dataclasses import asdict, dataclass

from annotate.store.database import Database, insert


@dataclass(frozen=True)
class Findings:
    """Sentences. `essays` and `scorers` say what has shifted, and the first is None until it has been looked at."""

    essays: list[str] | None = None
    scorers: list[str] | None = None
    agreement: str = ""

    @property
    def shifts(self) -> list[str]:
        return [*(self.essays or ()), *(self.scorers or ())]


def add(db: Database, project_id: int, model: bytes | None, request: str | None) -> None:
    insert(db, "starts", project_id=project_id, model=model, request=request)


def request(db: Database, project_id: int) -> str | None:
    return db.value("SELECT request FROM starts WHERE project_id = ?", project_id)


def model(db: Database, project_id: int) -> bytes:
    return db.value("SELECT model FROM starts WHERE project_id = ?", project_id)


def set_model(db: Database, project_id: int, content: bytes) -> None:
    db.execute("UPDATE starts SET model = ?, request = NULL WHERE project_id = ?", [content, project_id])


def findings(db: Database, project_id: int) -> Findings:
    return Findings(**json.loads(db.value("SELECT findings FROM starts WHERE project_id = ?", project_id) or "{}"))


def set_findings(db: Database, project_id: int, found: Findings) -> None:
    db.execute("UPDATE starts SET findings = ? WHERE project_id = ?", [json.dumps(asdict(found)), project_id])
