"""Each flow runs against the server's jobs and against the Action, unless it is listed here with its reason."""

import pytest

from tests.support.inline import InlineBot
from tests.support.workflow import WorkflowBot

# Tests or whole modules, by their reason. docs/action.md has the table of what differs.
SERVER_ONLY = {
    "It is about the App, its webhooks or its job queue.": (
        "test_pacing",
        "test_cost",
        "test_app_yields_to_the_workflow_unless_that_is_a_dry_run",
        "test_redelivery_writes_nothing_more",
        "test_matrix_is_gathered_for_the_settle_time_and_written_once",
        "test_check_that_finished_before_the_pull_request_was_opened_is_read",
        "test_fields_that_may_be_null_or_absent_break_nothing",
        "test_failures_with_the_longest_names_still_fit_in_one_reply",
        "test_later_report_that_was_answered_first_is_linked_after_all",
        "test_uninstalling_deletes_every_row_of_the_repository",
        "test_late_event_does_not_bring_an_uninstalled_repository_back",
        "test_history_resumes_where_an_outage_stopped_it",
        "test_history_leaves_half_of_the_quota_to_live_events",
        "test_reply_from_an_incomplete_index_is_completed_later",
        "test_failed_delivery_is_fetched_from_github_once",
        "test_installation_whose_event_was_lost_is_found",
    ),
    "It reads or changes the server's database.": ("test_digest", "test_flakiness_is_forgotten_after_thirty_days"),
    "The Action fetches again what an earlier run fetched, or failed to.": (
        "test_only_named_artifacts_of_failed_jobs_are_downloaded_and_each_once",
        "test_attached_report_makes_a_known_issue_and_is_downloaded_once",
        "test_other_hosts_templates_and_links_past_the_limit_are_not_followed",
        "test_outage_is_waited_for_and_not_remembered",
        "test_passing_check_that_the_reply_does_not_name_costs_no_look",
        "test_job_whose_log_cannot_be_read_is_named_as_such",
        "test_rerun_whose_log_is_gone_is_no_all_clear",
        "test_old_results_are_pruned_with_their_failures",
        "test_upstream_is_read_once_for_all_followers_and_polled_conditionally",
    ),
    "The Action has no installation date.": (
        "test_old_and_closed_issues_are_left_alone_until_asked",
        "test_history_downloads_only_for_open_issues",
        "test_in_history_a_maintainer_is_a_member_or_whoever_closed_the_issue",
    ),
    "The Action remembers only what the thread shows.": (
        "test_edit_runs_only_what_it_added_and_as_its_editor",
        "test_command_slipped_in_before_the_job_runs_does_not_borrow_a_role",
        "test_fifteen_refused_commands_from_a_stranger_bring_three_comments",
        "test_command_in_a_review_comment_is_carried_out",
        "test_anyone_can_complete_the_reproducer_and_the_reply_shrinks_to_a_line",
        "test_trace_that_is_edited_out_or_deleted_is_forgotten",
        "test_transferred_issue_is_known_in_its_new_home_only",
    ),
    "The Action hears of a pull request only when a workflow has run or someone comments.": (
        "test_broken_config_keeps_the_last_good_one_and_is_reported_on_the_pull_request",
    ),
    "A missing permission fails the Action's step.": ("test_command_that_github_refuses_does_not_block_the_thread",),
}


def pytest_generate_tests(metafunc):
    listed = {name for names in SERVER_ONLY.values() for name in names}
    module, name = metafunc.definition.path.stem, metafunc.function.__name__
    if "bot" in metafunc.fixturenames and not listed & {module, name}:
        metafunc.parametrize("bot", ["server", "action"], indirect=True)


@pytest.fixture
def bot(request, github, tmp_path):
    if getattr(request, "param", "server") == "action":
        return WorkflowBot(github, tmp_path)
    return InlineBot(github, request.getfixturevalue("queue"))
