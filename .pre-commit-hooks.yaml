- id: verify-memory
  name: verify-memory (notes that this commit makes wrong)
  description: Fails when the changes being committed break a claim in an agent's notes.
  entry: verify-memory now --offline --since HEAD
  language: python
  pass_filenames: false
  always_run: true # a commit that only deletes files passes no file names
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: verify-memory-all
  name: verify-memory (every note)
  description: Fails while any claim in an agent's notes is stale.
  entry: verify-memory now --offline --allow-no-notes
  language: python
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
