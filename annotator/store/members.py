"""Who is asking, and what they are in a project. Every request begins with these, so each is one plain query."""

from django.contrib.auth.models import User

from annotator.models import Annotator, Project
from annotator.store import sql

_LAST_ID = 2**63 - 1  # SQLite takes no larger number
_OF_PASSAGE = """(SELECT p.project_id FROM annotator_passage p JOIN annotator_document d ON d.id = p.document_id
JOIN annotator_changeset c ON c.id = d.change_set_id
WHERE c.complete AND p.id = coalesce((SELECT into_id FROM annotator_joinedpassage WHERE id = %s), %s))"""
_PRACTICE_DUE = "(SELECT x.id FROM annotator_practice x WHERE x.membership_id = m.id AND x.state = 'due')"


def token_owner(digest: str) -> User | None:
    query = f"""SELECT {sql.columns_of(User, "u")} FROM auth_user u JOIN annotator_apitoken k ON k.user_id = u.id
    WHERE k.digest = %s AND u.is_active"""
    return next((sql.instance(User, row) for row in sql.rows(query, [digest])), None)


def project_for(user: User, pk: int) -> Project | None:
    """With the user's `role`, `viewer` and `practice_due`. None if they are no member of it."""
    return _project(user, "%s", [min(pk, _LAST_ID)])


def project_of_passage(user: User, passage: int) -> Project | None:
    """The same, also for a passage that has been joined to another."""
    return _project(user, _OF_PASSAGE, [min(passage, _LAST_ID)] * 2)


def _project(user: User, which: str, values: list[int]) -> Project | None:
    query = f"""SELECT m.role, {_PRACTICE_DUE}, {sql.columns_of(Annotator, "a")}, {sql.columns_of(Project, "t")}
    FROM annotator_project t JOIN annotator_membership m ON m.project_id = t.id
    LEFT JOIN annotator_annotator a ON a.project_id = t.id AND a.user_id = m.user_id
    WHERE t.id = {which} AND m.user_id = %s AND t.deleted IS NULL"""
    for role, practice_due, *row in sql.rows(query, [*values, user.pk]):
        project = sql.instance(Project, row[len(Annotator._meta.concrete_fields) :])
        project.role, project.practice_due = role, practice_due
        if row[0] is not None:
            project.viewer = sql.instance(Annotator, row)
            project.viewer.project = project
        return project
    return None
