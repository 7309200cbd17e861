- id: relocate-check
  name: relocate check
  description: Show the includes and build entries that moved or deleted files leave stale.
  entry: relocate check
  language: python
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
  # pre-commit passes no deleted file, and would skip a commit that only deletes.
  pass_filenames: false
  always_run: true
  verbose: true

- id: relocate-fix
  name: relocate fix
  description: Repair, in the work tree, the references that moved files leave stale.
  entry: relocate fix
  language: python
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
  pass_filenames: false
  always_run: true
