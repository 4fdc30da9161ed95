# Vets the skills, plugins, commands and configs in a pull request. Copy this to
# .github/workflows/skillvet.yml, and set the repository variable SKILLVET_REPOSITORY to the git URL
# of skillvet.
#
# The policy and the lock come from the base commit, so a pull request cannot approve itself through
# them. It can still edit this file: require a code owner's review for .github/workflows,
# skillvet.toml and skillvet.lock.
name: skillvet

on: pull_request

permissions: {}

jobs:
  skills:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      security-events: write # to upload SARIF
      actions: read # for that upload too, in a private repository only
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      # The whole repository, since commands, agents, hooks and MCP servers lie in many folders.
      SKILLS: .
      POLICY: skillvet.toml
    steps:
      # Before the checkout, so that the pull request's rust-toolchain.toml has no say in the build.
      - name: Install skillvet
        env:
          SKILLVET_REPOSITORY: ${{ vars.SKILLVET_REPOSITORY }}
        run: |
          : "${SKILLVET_REPOSITORY:?set this repository variable to the git URL of skillvet}"
          cargo install --locked --git "$SKILLVET_REPOSITORY"

      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Take the policy from the base commit
        id: policy
        run: |
          blob=$(git ls-tree --object-only "$BASE" -- "$POLICY")
          if [ -n "$blob" ]; then
            git cat-file blob "$blob"
          fi > "$RUNNER_TEMP/policy.toml"

      - name: Check the changed skills
        run: |
          skillvet check "$SKILLS" --config "$RUNNER_TEMP/policy.toml" --since "$BASE" \
            --format markdown >> "$GITHUB_STEP_SUMMARY"

      # Exit code 1 means findings, which have already failed the step above.
      - name: Write SARIF
        id: sarif
        if: ${{ !cancelled() && steps.policy.outcome == 'success' }}
        run: |
          skillvet check "$SKILLS" --config "$RUNNER_TEMP/policy.toml" --since "$BASE" \
            --format sarif > "$RUNNER_TEMP/skillvet.sarif" || [ "$?" -eq 1 ]

      - name: Upload SARIF
        if: ${{ !cancelled() && steps.sarif.outcome == 'success' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/skillvet.sarif
          category: skillvet

      - name: Hold the skills against the policy's budget
        if: ${{ !cancelled() && steps.policy.outcome == 'success' }}
        run: skillvet budget --config "$RUNNER_TEMP/policy.toml"

      - name: Hold the skills against the base commit's lock
        if: ${{ !cancelled() && steps.policy.outcome == 'success' }}
        run: skillvet verify "$SKILLS" --config "$RUNNER_TEMP/policy.toml" --lock-from "$BASE"
