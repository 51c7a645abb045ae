version: "2"

run:
  build-tags: [reference, e2e, bench]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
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
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point down: provider, inventory, awsapi and snapshot, selection,
    # node and shortage, capacity. Each rule lists what a layer may import from
    # this module; in lax mode the longest matching prefix wins.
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
        provider:
          files: ["**/internal/provider/*.go", "**/internal/command/*.go", "!$test"]
          list-mode: lax
          deny: &upward
            - { pkg: github.com/ec2capacity/terraform-provider-ec2capacity/internal, desc: imports point down the layers only }
          allow:
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/inventory
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/node
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity
        inventory:
          files: ["**/internal/inventory/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/selection
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/node
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity
        sources-and-selection:
          files: ["**/internal/awsapi/*.go", "**/internal/snapshot/*.go", "**/internal/selection/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/node
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity
        arithmetic:
          files: ["**/internal/node/*.go", "**/internal/shortage/*.go", "**/internal/capacity/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity
        pure:
          files: ["**/internal/selection/*.go", "**/internal/node/*.go", "**/internal/shortage/*.go", "**/internal/capacity/*.go", "!$test"]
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
