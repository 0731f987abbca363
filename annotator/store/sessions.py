"""What each new connection to PostgreSQL is told."""

from typing import Any

from django.conf import settings


def set_up(connection: Any, **_: Any) -> None:
    """By a statement, since PgBouncer refuses a connection that names these as it opens."""
    if connection.vendor == "postgresql" and "options" not in connection.settings_dict["OPTIONS"]:
        statements = (f"SET {name} = '{value}'" for name, value in settings.POSTGRESQL_SESSION.items())
        with connection.wrap_database_errors:
            connection.connection.execute("; ".join(statements))
