# Copy to .github/workflows/grade.yml in a repository that holds the cases, the program in src/,
# the composite action, and a static casemark as tools/casemark.
name: Grade

on: [push, pull_request]

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/casemark
        with:
          binary: tools/casemark
          submission: src
