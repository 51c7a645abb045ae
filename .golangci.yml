version: "2"

run:
  build-tags: [reference, e2e, bench, account]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - forcetypeassert
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    forbidigo:
      forbid:
        - { pattern: ^lo\.UniqMap$, msg: "its order is random; use lo.Uniq(lo.Map(...))" }
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point down the table in CONTRIBUTING.md. Each rule lists what a layer
    # may import from this module; in lax mode the longest matching prefix wins.
    depguard:
      rules:
        legacy-sdks:
          deny:
            - { pkg: github.com/hashicorp/terraform-plugin-sdk, desc: use terraform-plugin-framework }
            - { pkg: github.com/hashicorp/aws-sdk-go-base, desc: it corrupts concurrent responses }
        framework:
          files: ["!$test", "!**/main.go", "!**/internal/provider/**", "!**/internal/testing/acctest/**"]
          deny:
            - { pkg: github.com/hashicorp/terraform-plugin-framework, desc: only provider imports the framework }
        aws-sdk:
          files: ["!$test", "!**/main.go", "!**/internal/awsapi/**"]
          deny:
            - { pkg: github.com/aws/aws-sdk-go, desc: only awsapi imports the AWS SDK }
            - { pkg: github.com/aws/smithy-go, desc: only awsapi imports the AWS SDK }
        faces:
          files: ["**/internal/provider/*.go", "**/internal/command/*.go", "!$test"]
          list-mode: lax
          deny: &upward
            - { pkg: github.com/ec2capacity/terraform-provider-ec2capacity/internal, desc: imports point down the layers only }
          allow:
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/question
            - &wording github.com/ec2capacity/terraform-provider-ec2capacity/internal/wording
            - &engine github.com/ec2capacity/terraform-provider-ec2capacity/internal/engine
            - &inventory github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory
            - &awsapi github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi
            - &snapshot github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot
            - &choose github.com/ec2capacity/terraform-provider-ec2capacity/internal/choose
            - &rank github.com/ec2capacity/terraform-provider-ec2capacity/internal/rank
            - &filter github.com/ec2capacity/terraform-provider-ec2capacity/internal/filter
            - &resolve github.com/ec2capacity/terraform-provider-ec2capacity/internal/resolve
            - &query github.com/ec2capacity/terraform-provider-ec2capacity/internal/query
            - &node github.com/ec2capacity/terraform-provider-ec2capacity/internal/node
            - &shortage github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage
            - &capacity github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity
        question:
          files: ["**/internal/question/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*wording, *engine, *inventory, *choose, *rank, *filter, *resolve, *query, *node, *shortage, *capacity]
        wording:
          files: ["**/internal/wording/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*engine, *inventory, *awsapi, *snapshot, *choose, *rank, *filter, *resolve, *query, *node, *shortage, *capacity]
        engine:
          files: ["**/internal/engine/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*inventory, *awsapi, *snapshot, *choose, *rank, *filter, *resolve, *query, *node, *shortage, *capacity]
        inventory:
          files: ["**/internal/inventory/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*awsapi, *snapshot, *query, *node, *shortage, *capacity]
        sources:
          files: ["**/internal/awsapi/*.go", "**/internal/snapshot/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*query, *node, *shortage, *capacity]
        choose:
          files: ["**/internal/choose/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*rank, *filter, *resolve, *query, *node, *shortage, *capacity]
        rank:
          files: ["**/internal/rank/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*filter, *resolve, *query, *node, *shortage, *capacity]
        filter:
          files: ["**/internal/filter/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*resolve, *query, *node, *shortage, *capacity]
        resolve:
          files: ["**/internal/resolve/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*query, *node, *shortage, *capacity]
        query:
          files: ["**/internal/query/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*node, *shortage, *capacity]
        arithmetic:
          files: ["**/internal/node/*.go", "**/internal/shortage/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow: [*capacity]
        vocabulary:
          files: ["**/internal/capacity/*.go", "!$test"]
          list-mode: lax
          deny: *upward
        pure:
          files: ["**/internal/choose/*.go", "**/internal/resolve/*.go", "**/internal/rank/*.go", "**/internal/filter/*.go", "**/internal/node/*.go", "**/internal/shortage/*.go", "**/internal/capacity/*.go", "!$test"]
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: net, desc: this package does no I/O }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/ec2capacity/terraform-provider-ec2capacity]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
