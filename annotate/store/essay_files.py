"""What a workspace knows of a file of ids and essays, which may be one that it imported or a batch that it wrote."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotate.store.database import Store


@dataclass(frozen=True)
class WorkspaceEssays:
    folder: Path

    def came_from(self, file_name: str, ids: Sequence[str]) -> bool:
        """A project's first file has all of its first essays in their order, where a batch has them in a random one."""
        late = "SELECT essays.name FROM uploads JOIN essays ON upload_id = uploads.id WHERE uploads.name = ?"
        first = "SELECT name FROM essays WHERE project_id = ? AND upload_id IS NULL AND NOT removed ORDER BY id"
        with Store(self.folder).reading() as db:
            if not set(ids).isdisjoint(db.column(late, file_name)):
                return True
            for project_id in db.column("SELECT id FROM projects"):
                names = db.column(first, project_id)
                known = set(names)
                if len(names) > 1 and names == [each for each in ids if each in known]:
                    return True
        return False

    def include_any(self, ids_and_texts: Sequence[tuple[str, str]]) -> bool:
        """A blind batch's texts are masked, but its ids are nobody else's."""
        own = """SELECT text FROM projects CROSS JOIN essays ON project_id = projects.id
                 CROSS JOIN essay_contents ON essay_id = essays.id WHERE essays.name = ?"""
        with Store(self.folder).reading() as db:
            for name, text in ids_and_texts:
                if any(text.split() == stored.split() for stored in db.column(own, name)):
                    return True
            blind = f"SELECT 1 FROM essays WHERE blind_name IN ({', '.join('?' * len(ids_and_texts))})"
            return db.has(blind, *[name for name, _ in ids_and_texts])
