"""The `hookwright` program."""


def main() -> None:
    from hookwright.cli import cli

    cli(prog_name="hookwright")


if __name__ == "__main__":
    main()
