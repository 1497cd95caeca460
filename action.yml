name: kcheck
description: Check kernel tables and Windows hazards, ship workspaces, and report a pull request's CI in one comment.
branding:
  icon: check-circle
  color: green

inputs:
  args:
    description: >-
      The command line after `kcheck`, such as `validate --format github`. Quotes group words; no shell reads it.
      Leave it out to only install kcheck. Either way, later steps find `kcheck` on PATH.
    default: ""
  token:
    description: The token for `report`, `pr-check` and `workspace`. No other command gets it.
    default: ${{ github.token }}
  working-directory:
    description: The folder to run in.
    default: .
  python-version:
    description: The Python to set up for kcheck alone. If empty, the runner's own is used, which must be 3.11 or later.
    default: "3.12"
  cache:
    description: Restore kcheck's cache, and save it after a push. `false` turns both off.
    default: "true"

runs:
  using: composite
  steps:
    - id: python
      if: inputs.python-version != ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false # the project's build keeps its own Python

    - id: install
      name: Install kcheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # `-I` keeps the checked-out code off Python's import path.
      run: |
        export LIBRARY=
        if [ -n "$PYTHON" ] && [ "$RUNNER_OS" = Linux ]; then
          # Outside GitHub's own runners, setup-python's Python does not find its library.
          LIBRARY=${PYTHON%/*/*}/lib
          library_path=$LIBRARY${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
          if LD_LIBRARY_PATH=$library_path "$PYTHON" -I -S -c ''; then
            export LD_LIBRARY_PATH=$library_path
          else
            echo "That Python does not start on this system, so the system's own is used."
            PYTHON='' LIBRARY=''
          fi
        fi
        if [ -z "$PYTHON" ]; then
          if [ "$RUNNER_OS" = Windows ]; then PYTHON=python; else PYTHON=python3; fi
          "$PYTHON" -I -S -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
            { echo "error: kcheck needs Python 3.11 or later as \`$PYTHON\`" >&2; exit 1; }
        fi
        "$PYTHON" -I "$GITHUB_ACTION_PATH/action/src/kcheck_action/install.py"

        # In a container job the workspace is another user's, and actions/checkout trusts it only while it runs.
        if [ "$RUNNER_OS" = Linux ] && [ -d "${GITHUB_WORKSPACE:-}" ] && [ ! -O "$GITHUB_WORKSPACE" ] &&
          command -v git >/dev/null && ! git config --global --get-all safe.directory | grep -qxF "$GITHUB_WORKSPACE"; then
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
        fi

    # Only a push saves. pull_request_target, workflow_run and issue_comment write to the default branch's cache,
    # whichever code they check out.
    - id: cache
      name: Restore the cache, and save it when the job ends
      if: inputs.cache != 'false' && steps.install.outputs.is-new && github.event_name == 'push'
      uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/kcheck/cache/*.kcheck-cache # not the programs and builds of `cross`
        key: kcheck-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ github.sha }}
        restore-keys: kcheck-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-

    - id: restore
      name: Restore the cache
      if: inputs.cache != 'false' && steps.install.outputs.is-new && github.event_name != 'push'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/kcheck/cache/*.kcheck-cache # not the programs and builds of `cross`
        key: kcheck-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ github.event.pull_request.base.sha || github.sha }}
        restore-keys: kcheck-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-

    - id: unsaved
      name: Note that the cache is not saved
      if: inputs.cache == 'false' && steps.install.outputs.is-new
      shell: bash
      run: touch "$RUNNER_TEMP/kcheck/cache-is-not-saved"

    - id: run
      name: Run kcheck
      if: inputs.args != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        KCHECK_ARGS: ${{ inputs.args }}
        KCHECK_TOKEN: ${{ inputs.token }}
        KCHECK_HOST_TEMP: =${{ runner.temp }} # the runner would translate a value that begins with the path
        PYTHON: ${{ steps.install.outputs.python }}
      run: exec "$PYTHON" -I -m kcheck_action.launch
