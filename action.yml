name: deadload
description: Tell whether a coding agent's delivery is real.
branding:
  icon: anchor
  color: red

inputs:
  project:
    description: The project's root folder.
    default: .
  base:
    description: >-
      The revision that the change is judged against. Empty judges the whole tree. By default it is
      the first parent of a pull request's merge commit, or the merge base if its branch is checked out.
    default: ${{ github.event.pull_request.base.sha }}
  args:
    description: More arguments for `deadload check`, one on each line. No shell reads them.
    default: ""

outputs:
  reports:
    description: A folder with report.json, report.html, report.md and report.sarif.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    # The Python on PATH stays the project's own.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install deadload
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/deadload"
        "$RUNNER_TEMP/deadload/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - id: check
      name: Check the delivery
      shell: bash
      env:
        PROJECT: ${{ inputs.project }}
        BASE: ${{ inputs.base }}
        ARGS: ${{ inputs.args }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        # The event's base can lag the merge that was checked out, or be ahead of the branch.
        # Either way other people's commits would count as part of the change.
        if [ -n "$BASE" ] && [ "$BASE" = "$PULL_REQUEST_BASE" ]; then
          parents=$(git -C "$PROJECT" cat-file commit HEAD | sed -n '1,/^$/s/^parent //p') || true
          if [[ "$parents" == *$'\n'"$PULL_REQUEST_HEAD" ]]; then
            BASE=${parents%%$'\n'*}
          else
            BASE=$(git -C "$PROJECT" merge-base "$BASE" HEAD) || BASE=$PULL_REQUEST_BASE
          fi
        fi

        reports=$(mktemp -d "$RUNNER_TEMP/deadload-reports.XXXXXX")
        echo "reports=$reports" >> "$GITHUB_OUTPUT"
        words=(--json "$reports/report.json")
        for suffix in html md sarif; do words+=(--report "$reports/report.$suffix"); done
        if [ -n "$BASE" ]; then words+=(--base "$BASE"); else words+=(--all); fi
        while IFS= read -r word; do
          if [ -n "$word" ]; then words+=("$word"); fi
        done <<< "$ARGS"

        # The output quotes the delivery, and the runner must not take that for its own commands.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$token"
        code=0
        "$RUNNER_TEMP/deadload/bin/deadload" check "$PROJECT" "${words[@]}" || code=$?
        echo "::$token::"
        if [ -f "$reports/report.md" ]; then cat "$reports/report.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$code"
