"""The keywords that tell a parser what a dependent name is."""

from collections.abc import Iterator

from crosswave.porting.dialect.sites import Change, Complaint, end_of_name, start_of_name


def add_typename(error: Complaint) -> Iterator[Change]:
    if (start := start_of_name(error.site))[-1] != b"typename":
        yield start.insert(b"typename ")


def add_template(error: Complaint) -> Iterator[Change]:
    site = end_of_name(error.site)
    if site[-1] in (b".", b"->", b"::") and (site[1] == b"<" or site[0] == b"operator"):
        yield site.insert(b"template ")


def drop_template(error: Complaint) -> Iterator[Change]:
    if error.site[-1] == b"template":
        yield error.site.moved(-1).blank()


def add_this(error: Complaint) -> Iterator[Change]:
    yield error.site.insert(b"this->")
