from html.parser import HTMLParser

import pytest

from bot.reply import markers
from bot.runners.server.web.pages.markdown import as_html
from tests.web.site import HOSTILE

REGISTRY = "https://github.com/acme/compiler"


def tags(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, *dict(attributes)))
    parser.feed(html)
    return found


def test_the_marker_is_hidden_and_a_fold_folds():
    html = as_html(
        f"{markers.REPLY}\n**Hi**\n\n<details><summary>Stack (2 of 9 frames)</summary>\n\n- `f`\n\n</details>"
    )
    assert [tag for tag, *_ in tags(html)] == ["p", "strong", "details", "summary", "ul", "li", "code"]
    assert "dejacrash:" not in html


def test_a_task_list_has_boxes():
    html = as_html("- [x] **Input**\n- [ ] **Version**: which?\n- [y] no task")
    assert [it[3:] for it in tags(html) if it[0] == "input"] == [("disabled", "checked"), ("disabled",)]
    assert "[ ]" not in html and "[y] no task" in html


def test_a_number_links_its_issue_but_not_in_code_or_in_a_link():
    html = as_html("#12, `#13` and [a #14](https://example.com/)", REGISTRY)
    assert f'<a href="{REGISTRY}/issues/12">#12</a>' in html
    assert "issues/13" not in html and "issues/14" not in html


def test_a_number_leads_nowhere_without_a_repository():
    assert tags(as_html("#12")) == [("p",)]


@pytest.mark.parametrize(
    "text",
    [
        HOSTILE,
        f"words {HOSTILE} #12 {HOSTILE}",
        f"<details><summary>{HOSTILE}</summary>",
        "<details ontoggle=alert(1)><summary>x</summary>",
        f"</details>\n{HOSTILE}",
        "[x](javascript:alert(1)) [y](/setup) <data:text/html,x> ![z](data:image/png;base64,AA)",
        "&lt;script&gt; #1",
    ],
)
def test_no_other_html_and_no_other_link_becomes_markup(text):
    assert {tag for tag, *_ in tags(as_html(text))} <= {"p", "span", "br"}
