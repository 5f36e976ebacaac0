from hookwright import PreToolUse, Verdict, deny, hook


@hook(matcher="Bash")
def no_manual_deploys(event: PreToolUse) -> Verdict | None:
    if event.runs("make deploy*"):
        return deny("Deploys go through CI.")
    return None
