import pytest


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    """Write text or bytes to a file whose name says nothing of its format."""
    path = tmp_path_factory.mktemp("input") / "given.txt"

    def write(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
