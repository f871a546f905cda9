# Add to .gitlab-ci.yml. It expects profkit's package at the address in the variable PROFKIT_DEB.
cost:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - apt-get update
    - apt-get install -y build-essential curl git valgrind
    - curl -fsSL -o /tmp/profkit.deb "$PROFKIT_DEB"
    - apt-get install -y /tmp/profkit.deb
  script:
    - sh check-cost.sh "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  after_script:
    - cat cost.md
  artifacts:
    when: always
    expose_as: cost
    paths: [cost.md]
