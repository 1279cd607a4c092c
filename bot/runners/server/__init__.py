"""The GitHub App: its web server, its jobs and its set-up."""
