# Vets the skills, plugins, commands and configs in a pull request. Copy this to
# .github/workflows/skillvet.yml, and set these repository variables:
#
#   SKILLVET_URL, SKILLVET_SHA256   an archive for x86-64 Linux, and its checksum; or else
#   SKILLVET_REPOSITORY             the git URL of skillvet, which is then compiled on every run
#
# The policy, the lock and skillvet.signers come from the base commit, so a pull request cannot
# approve itself through them. It can still edit this file: require a code owner's review for
# .github/workflows, skillvet.toml and skillvet.lock.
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
        if: vars.SKILLVET_URL != ''
        env:
          SKILLVET_URL: ${{ vars.SKILLVET_URL }}
          SKILLVET_SHA256: ${{ vars.SKILLVET_SHA256 }}
        run: |
          : "${SKILLVET_SHA256:?set this repository variable to the checksum of the archive}"
          mkdir "$RUNNER_TEMP/skillvet" && cd "$RUNNER_TEMP/skillvet"
          curl --fail --silent --show-error --location --output archive.tar.gz "$SKILLVET_URL"
          echo "$SKILLVET_SHA256  archive.tar.gz" | sha256sum --check
          tar -xzf archive.tar.gz --strip-components=1
          pwd >> "$GITHUB_PATH"

      - name: Compile skillvet
        if: vars.SKILLVET_URL == ''
        env:
          SKILLVET_REPOSITORY: ${{ vars.SKILLVET_REPOSITORY }}
        run: |
          : "${SKILLVET_REPOSITORY:?set this repository variable to the git URL of skillvet}"
          cargo install --locked --git "$SKILLVET_REPOSITORY"

      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          submodules: recursive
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
