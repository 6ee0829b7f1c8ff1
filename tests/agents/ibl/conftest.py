import pytest


@pytest.fixture(autouse=True)
def _each_kernel_gets_one_set_of_types(monkeypatch):
    """The engine relies on that, and here every call goes through Numba's own check."""
    called = set()

    def checked(kernel, *arguments):
        called.add(kernel)
        return kernel(*arguments)

    for module in ("memory", "mismatch", "retrieval"):
        monkeypatch.setattr(f"hcai_agents.ibl.{module}.call", checked)
    yield
    assert [kernel for kernel in called if len(kernel.signatures) != 1] == []
