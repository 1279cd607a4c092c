"""What is fixed about the bot where it runs as a workflow's step."""

WORKFLOW_PATH = ".github/workflows/dejacrash.yml"
WORKFLOW_LOGIN = "github-actions[bot]"  # Every other workflow writes under this name too.
WORKFLOW_INSTALLATION = -1  # Stored in the place of an installation's id, which a workflow does not have.
