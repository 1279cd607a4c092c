"""`python -m bot`, for hosts that install requirements.txt but not the `dejacrash` command."""

from bot.runners.cli.main import main

if __name__ == "__main__":
    main(prog_name="dejacrash")
