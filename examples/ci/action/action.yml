# Copy this folder to .github/actions/casemark in the repository that is graded.
name: casemark
description: Grade a program on a folder of cases, with annotations and a step summary

inputs:
  submission:
    description: A source file or a folder
    default: .
  assignment:
    description: An assignment's folder, an ICPC package, or a bundled assignment's name
    default: .
  cases:
    description: A folder of cases to use instead of the assignment's
    default: ""
  min-score:
    description: Pass at this score, as 80 or 80%; by default every case must pass
    default: ""
  hide-secret:
    description: Show only the verdicts of secret cases; "false" shows all
    default: "true"
  binary:
    description: The path of a static casemark; by default the one on the PATH
    default: casemark

outputs:
  score:
    description: The score, or null if the grader failed
    value: ${{ steps.check.outputs.score }}
  max-score:
    description: The highest possible score
    value: ${{ steps.check.outputs.max-score }}

runs:
  using: composite
  steps:
    - id: check
      shell: bash
      # Through the environment, so that no input is read as shell code.
      env:
        SUBMISSION: ${{ inputs.submission }}
        ASSIGNMENT: ${{ inputs.assignment }}
        CASES: ${{ inputs.cases }}
        MIN_SCORE: ${{ inputs.min-score }}
        HIDE_SECRET: ${{ inputs.hide-secret }}
        BINARY: ${{ inputs.binary }}
      run: |
        results=$(mktemp -d)/results.json
        options=(--assignment "$ASSIGNMENT" --json "$results" --color always)
        [ -z "$CASES" ] || options+=(--cases "$CASES")
        [ -z "$MIN_SCORE" ] || options+=(--min-score "$MIN_SCORE")
        [ "$HIDE_SECRET" = false ] || options+=(--hide-secret)
        # Uploads and zips lose the mode.
        [ ! -f "$BINARY" ] || chmod +x "$BINARY"
        status=0
        "$BINARY" check "${options[@]}" "$SUBMISSION" || status=$?
        if [ -f "$results" ]; then
          jq -r '"score=\(.submissions[0].score)", "max-score=\(.max_score)"' "$results" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"
