"""Programs whose job is to run another command: as another user, later, or on another machine."""

from hookwright.catalog.records import ALL, PLAIN, Program, Wrapper

_SUDO = Wrapper(
    "-u --user -g --group -h --host -p --prompt -C -r -t -T -U",
    chdir="-D --chdir",
    inert="-l --list -v -e --edit",
    traits="assigns shell",
)
_SU = Wrapper("-s --shell -g --group -G -u --user", skip=ALL, script="-c --command", traits="shell")
_SSH = Wrapper(
    "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w",
    skip=1,
    inert="-G",
    traits="remote joins shell",
)
_MANY_HOSTS = Wrapper("-w -x -h -H -l -g -p -t -o -O -e", traits="remote joins")
_KEYS = Wrapper("-t -N", traits="keys")
_PANES = dict.fromkeys(
    "new new-session new-window neww split-window splitw respawn-pane run-shell".split(),
    Wrapper("-s -n -t -x -y -l -p -F", chdir="-c", env="-e", traits="joins"),
)
_UNSHARE = Wrapper("-S -G --setuid --setgid --map-user --map-group --propagation", chdir="-w --wd")

PROGRAMS = [
    # Another user, environment or priority
    Program("exec", wraps=Wrapper("-a")),
    Program("sudo", wraps=_SUDO),
    Program(
        "run0", wraps=Wrapper("-u --user -g --group", chdir="-D --chdir", env="--setenv", traits="shell")
    ),
    Program("systemd-run", wraps=Wrapper("-u --unit -p --property --uid --gid --slice", env="-E --setenv")),
    Program("doas", wraps=Wrapper("-u -C", traits="shell")),
    Program("pkexec", wraps=Wrapper("--user")),
    Program("gosu", wraps=Wrapper(skip=1)),
    Program("su runuser", wraps=_SU),
    Program("cross-env", wraps=Wrapper(traits="assigns")),
    Program("nice", roles="transparent", wraps=Wrapper("-n --adjustment")),
    Program("ionice", wraps=Wrapper("-c --class -n --classdata", inert="-p")),
    Program("chrt taskset", wraps=Wrapper(skip=1, inert="-p")),
    Program("nohup setsid busybox unbuffer chronic noglob winpty shx", wraps=PLAIN),
    Program("time gtime", wraps=Wrapper("-f --format -o --output")),
    Program("timeout gtimeout", roles="transparent", wraps=Wrapper("-s --signal -k --kill-after", skip=1)),
    Program("unshare", wraps=_UNSHARE),
    Program("stdbuf", wraps=Wrapper("-i -o -e --input --output --error")),
    Program(
        "flock", wraps=Wrapper("-w --wait --timeout -E --conflict-exit-code", skip=1, script="-c --command")
    ),
    Program("script", wraps=Wrapper(skip=ALL, script="-c --command")),
    Program("caffeinate", wraps=Wrapper("-t -w")),
    Program("strace", wraps=Wrapper("-e -o -p -s -u -E -P")),
    Program("xvfb-run", wraps=Wrapper("-n --server-num -s --server-args -e -f")),
    Program("sshpass", wraps=Wrapper("-p -f -d -P")),
    Program("direnv", wraps=Wrapper(sub={"exec": Wrapper(skip=1)})),
    Program("rtk", roles="filter literal", wraps=Wrapper(own="read", traits="guess", sub={"proxy": PLAIN})),
    # In a terminal, later, or again and again
    Program(
        "screen",
        roles="local",
        wraps=Wrapper("-S -c -t -p -r", inert="-ls", traits="guess", sub={"stuff": _KEYS}),
    ),
    Program(
        "tmux", roles="local", wraps=Wrapper("-L -S -f", sub={**_PANES, "send": _KEYS, "send-keys": _KEYS})
    ),
    Program("watch", wraps=Wrapper("-n --interval", traits="joins")),
    Program("at batch", wraps=Wrapper(skip=ALL, traits="shell")),
    Program("crontab", roles="literal", valued="-u", persists=["!-l"]),
    Program("nodemon", wraps=Wrapper(skip=ALL, script="-x --exec")),
    Program("parallel", valued="-j --jobs -n -N -P -a -I --joblog --halt --colsep --timeout"),
    Program(
        "concurrently hyperfine",
        valued="-n --names --command-name --prefix -c --prefix-colors -t --timestamp-format",
    ),
    # On another machine
    Program("ssh", wraps=_SSH),
    Program("tsh tailscale docker-machine", wraps=Wrapper(sub={"ssh": _SSH})),
    Program("pdsh pssh parallel-ssh clush", wraps=_MANY_HOSTS),
    Program("salt", wraps=Wrapper(skip=1, traits="guess", sub={"cmd.run": Wrapper(traits="remote joins")})),
    Program("ansible", valued="-m --module-name -a --args"),
    Program("nsenter", wraps=Wrapper("-t --target -S -G", traits="remote shell")),
    Program("chroot", wraps=Wrapper(skip=1, traits="remote shell")),
]
