name: dejacrash
description: Recognises crashes in issues, comments and failing checks, and links the known issue and its fix.
branding:
  icon: repeat
  color: purple

inputs:
  dry-run:
    description: Write nothing to the repository. The step's summary shows what would have been written.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install the pinned requirements
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/dejacrash-venv"
        "$RUNNER_TEMP/dejacrash-venv/bin/python" -m pip install \
          --quiet --disable-pip-version-check --no-compile --no-deps --requirement requirements.txt

    - name: Restore the state
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/dejacrash-state
        key: dejacrash-state-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: dejacrash-state-

    # The event reaches the program only as a file, never through an expression.
    - name: Handle the event
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        GITHUB_TOKEN: ${{ github.token }}
        DEJACRASH_STATE_DIR: ${{ runner.temp }}/dejacrash-state
        DEJACRASH_DRY_RUN: ${{ inputs.dry-run }}
      run: |
        "$RUNNER_TEMP/dejacrash-venv/bin/python" -m bot action

    # The other triggers may only read the cache. What a run learned before it failed is kept too.
    - name: Save the state
      if: ${{ !cancelled() && (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch') }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/dejacrash-state
        key: dejacrash-state-${{ github.run_id }}-${{ github.run_attempt }}
