import pytest
from team import no_manual_deploys


@pytest.mark.parametrize("command", ["git push -f", "git push origin main --force"])
def test_a_forced_push_is_refused(hooks, command):
    assert hooks.bash(command).denied


def test_json_is_formatted_after_an_edit(hooks):
    result = hooks.write("app.json", "[1]", event="PostToolUse")
    assert result.file("app.json") == "[\n  1\n]\n"


def test_only_a_real_deploy_is_refused(hooks):
    assert hooks.call(no_manual_deploys, bash="sudo make deploy").denied
    assert hooks.call(no_manual_deploys, bash="git commit -m 'make deploy faster'").passed
