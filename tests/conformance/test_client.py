"""The driver that every end-to-end test stands on."""

from tests.conformance.client import converse, tool_call


def test_a_hook_of_an_ordinary_user_refuses_a_call_in_the_real_client(sandbox):
    refuse = {"type": "command", "command": 'echo "refused by $(id -u)" >&2; exit 2'}
    sandbox.write(".claude/settings.json", {"hooks": {"PreToolUse": [{"hooks": [refuse]}]}})
    run = converse(
        ["Go ahead."],
        [tool_call("Bash", command="touch made.txt")],
        cwd=sandbox.project,
        env=sandbox.env,
        unprivileged=True,
    )
    assert [result["is_error"] for result in run.tool_results] == [True]
    assert "refused by 1000" in run.model_saw
    assert run.rows("assistant")
    assert not (sandbox.project / "made.txt").exists()
