# Without a PATH skillvet would also read the committer's own skills, so both hooks name the
# repository. Set `args` to narrow that. They always run, because a commit that only deletes
# files matches no file pattern.
- id: skillvet-check
  name: skillvet check
  description: Scan the repository's Agent Skills, and fail on a high or critical finding.
  entry: skillvet check
  args: ["."]
  language: rust
  pass_filenames: false
  always_run: true

- id: skillvet-verify
  name: skillvet verify
  description: Fail if the repository's Agent Skills differ from skillvet.lock.
  entry: skillvet verify
  args: ["."]
  language: rust
  pass_filenames: false
  always_run: true
