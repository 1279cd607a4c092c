"""What every table shares."""

from sqlalchemy import BigInteger, Column, Dialect, ForeignKey, Integer, MetaData, Text, TypeDecorator

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# SQLite counts up only in a column declared as INTEGER, which is 64 bits wide there.
Serial = BigInteger().with_variant(Integer, "sqlite")


class Words(TypeDecorator[str]):
    """Text that somebody else wrote. PostgreSQL refuses NUL."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "")


def repository_id(name: str = "repository_id", *, primary_key: bool = True) -> Column[int]:
    """A row that goes when its repository does."""
    key = ForeignKey("repositories.id", ondelete="CASCADE")
    return Column(name, BigInteger, key, primary_key=primary_key, nullable=False)
