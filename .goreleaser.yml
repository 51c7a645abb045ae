# The Terraform and OpenTofu registries find a release's files by these names.
version: 2
project_name: terraform-provider-ec2capacity

builds:
  - binary: "{{ .ProjectName }}_v{{ .Version }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    # Hosted runners of Terraform may have no C library.
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE, NOTICE]

checksum:
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  algorithm: sha256
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

# The registries want a detached, binary signature of the checksums.
signs:
  - artifacts: checksum
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]

release:
  # Named here, so that a checkout with no remote can check and package.
  github:
    owner: '{{ envOrDefault "GITHUB_REPOSITORY_OWNER" "ec2capacity" }}'
    name: terraform-provider-ec2capacity
  extra_files: *manifest

# `make package` sets a plain version, since `init` passes over prereleases.
snapshot:
  version_template: '{{ envOrDefault "PACKAGE_VERSION" .Version }}'
