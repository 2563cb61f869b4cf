import pytest
from filelock import FileLock
from project import Project


@pytest.fixture(scope="session")
def built(tmp_path_factory, worker_id):
    """A project after `dvc repro lake`, committed and pushed. The test workers share it."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent
    with FileLock(shared / "built.lock"):
        if not (shared / "built").exists():
            project = Project.create(shared / "built")
            project.run("git init --quiet --initial-branch main")
            project.use_dvc(remote=shared / "remote")
            project.run("dvc repro lake && dvc push ingest lake")
            project.commit("First results")
    return Project(shared / "built")


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "a project")
