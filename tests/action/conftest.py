import pytest

from tests.support.workflow import WorkflowBot


@pytest.fixture
def bot(github, tmp_path):
    """No scheduled run happens unless a test asks for one, so every event's run starts with no state."""
    workflow = WorkflowBot(github, tmp_path)
    workflow.on_schedule = False
    return workflow
