# Copy to .gitlab-ci.yml in a repository that holds the cases, the program in src/,
# and a static casemark as tools/casemark.
grade:
  image: debian:12
  timeout: 10 minutes
  before_script:
    - apt-get update
    - apt-get install --yes --no-install-recommends build-essential python3
  script:
    - chmod +x tools/casemark
    - tools/casemark check src --hide-secret --color always --junit report.xml
  artifacts:
    when: always
    reports:
      junit: report.xml
