BUILD     := $(CURDIR)/.build
PROVIDER  := $(BUILD)/provider/terraform-provider-ec2capacity
GENERATOR := internal/testing/generator
TERRAFORM ?= terraform
# A conda prefix with moto, OpenTofu and hashicorp/aws; `make programs` fills it.
PROGRAMS  ?= $(BUILD)/programs
# Another, with GoReleaser and actionlint.
RELEASE_PROGRAMS ?= $(BUILD)/release-programs
# And one with etcd and Kubernetes' control plane.
KUBERNETES ?= $(BUILD)/kubernetes

# The last tag. `init` passes over prereleases, so the commits since it are left out.
VERSION  ?= $(or $(patsubst v%,%,$(shell git describe --tags --abbrev=0 --match 'v[0-9]*' --exclude '*-*' 2>/dev/null)),0.1.0)
PLATFORM  = $(shell go env GOOS)_$(shell go env GOARCH)
# Terraform and OpenTofu both search this folder, on Linux and macOS, each under its own registry's name.
PLUGINS  ?= $(HOME)/.terraform.d/plugins
INSTALLED = ec2capacity/ec2capacity/$(VERSION)/$(PLATFORM)
# Where the same binary is linked as the command ec2capacity.
BINDIR   ?= $(HOME)/.local/bin

GOLANGCI_LINT_VERSION := 2.12.2
TFPLUGINDOCS_VERSION  := v0.25.0
GOLANGCI_LINT ?= $(BUILD)/tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint
TFPLUGINDOCS  ?= $(BUILD)/tools/$(TFPLUGINDOCS_VERSION)/tfplugindocs

# Terraform finds the provider in this checkout, and neither it nor the AWS SDK calls out.
LOCAL := TF_CLI_CONFIG_FILE="$(BUILD)/dev.tfrc" CHECKPOINT_DISABLE=1 AWS_EC2_METADATA_DISABLED=true

.PHONY: build install package check-release e2e e2e-scheduler demo test testacc reference replay bench vet lint docs check-docs catalog cpu-performance programs

build:
	@test -e "$(PROVIDER)" || test ! -t 2 || echo "Building the provider. The first build takes a few minutes." >&2
	@go build -o "$(PROVIDER)" .
	@printf 'provider_installation {\n  dev_overrides {\n    "ec2capacity/ec2capacity" = "%s"\n  }\n}\n' "$(BUILD)/provider" > "$(BUILD)/dev.tfrc"

# The flags are those of a release.
install:
	CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)" -o "$(BUILD)/release/" .
	@for registry in registry.terraform.io registry.opentofu.org; do \
		folder="$(PLUGINS)/$$registry/$(INSTALLED)"; \
		mkdir -p "$$folder" && install "$(BUILD)/release/terraform-provider-ec2capacity" "$$folder/terraform-provider-ec2capacity_v$(VERSION)" || exit; \
		echo "Installed in $$folder"; \
	done
	@mkdir -p "$(BINDIR)" && ln -sf "$$(cd "$(PLUGINS)" && pwd)/registry.terraform.io/$(INSTALLED)/terraform-provider-ec2capacity_v$(VERSION)" "$(BINDIR)/ec2capacity"
	@case ":$$PATH:" in *":$(BINDIR):"*) ;; *) hint=", which is not on your PATH";; esac; echo "Linked the command ec2capacity in $(BINDIR)$$hint"
	@echo "Where an earlier build of $(VERSION) was used, remove its entry from .terraform.lock.hcl and run init again."

# A release's files for one platform, in dist/. They are signed if GPG_FINGERPRINT names a key.
package: $(RELEASE_PROGRAMS)/bin/goreleaser
	sed 's/targets: .*/targets: [$(PLATFORM)]/' .goreleaser.yml | \
		PACKAGE_VERSION=$(VERSION) "$<" release --config - --snapshot --clean $(if $(GPG_FINGERPRINT),,--skip sign)

check-release: $(RELEASE_PROGRAMS)/bin/goreleaser
	"$<" check
	"$(RELEASE_PROGRAMS)/bin/actionlint"

# The demo installs from a mirror, since Terraform warns about development overrides. It runs
# on a fresh copy of the example, so no state is left in the checkout and no lock file outlives a rebuild.
DEMO   := $(BUILD)/demo
IN_DEMO = $(LOCAL) TF_CLI_CONFIG_FILE="$(DEMO)/mirror.tfrc" TF_DATA_DIR="$(DEMO)/data" TF_PLUGIN_CACHE_DIR= $(TERRAFORM) -chdir="$(DEMO)"
demo: build
	@rm -rf "$(DEMO)"
	@for registry in registry.terraform.io registry.opentofu.org; do \
		folder="$(DEMO)/mirror/$$registry/$(INSTALLED)"; \
		mkdir -p "$$folder" && ln "$(PROVIDER)" "$$folder/" || exit; \
	done
	@printf 'provider_installation {\n  filesystem_mirror {\n    path = "%s"\n  }\n}\n' "$(DEMO)/mirror" > "$(DEMO)/mirror.tfrc"
	@cp examples/quickstart/*.tf "$(DEMO)"
	@$(IN_DEMO) init > /dev/null
	@$(IN_DEMO) apply -auto-approve -input=false -no-color > "$(DEMO)/apply.log"
	@$(IN_DEMO) output -raw cheapest
	@echo
	@sed -n '/^Apply complete/q; /^Warning:/,$$p' "$(DEMO)/apply.log"
	@echo "This is the answer to examples/quickstart/main.tf. Change its filters, and run make demo again."

# The race detector needs cgo, which Go turns off where there is no C compiler.
RACE = $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
# Vetting is left to `make vet`, since it would go through the AWS SDK once more.
GO_TEST := go test -vet=off
# These start no goroutine, and the detector slows their property tests several times over.
# It still watches their code where the other packages' tests call it concurrently.
PURE := capacity|choose|filter|node|query|rank|resolve|shortage|wording
# Some tests wait for a timeout or a retry, so more run at once than there are cores.
test:
	$(GO_TEST) $$(go list ./... | grep -E '/internal/($(PURE))$$')
	$(if $(RACE),CGO_ENABLED=1) $(GO_TEST) $(RACE) -parallel $$((2 * $$(getconf _NPROCESSORS_ONLN))) -timeout 40m $$(go list ./... | grep -vE '/internal/($(PURE))$$')

# The one target that reads a real account, unless FAKE=1.
testacc:
	@test "$$TF_ACC" = 1 && test -n "$$AWS_REGION$$AWS_DEFAULT_REGION" || { \
		echo "make testacc reads the AWS account that the environment names. To go ahead, set TF_ACC=1 and AWS_REGION." >&2; exit 2; }
	$(GO_TEST) -tags account -count=1 -timeout 30m -v -run '^TestAccount$$' ./internal/testing/assumptions $(if $(filter 1,$(FAKE)),-fake)

CLIS ?= terraform tofu
E2E  ?= .
MIRROR       := $(BUILD)/mirror
AWS_PROVIDER  = $(lastword $(wildcard $(abspath $(PROGRAMS))/plugins/*/hashicorp/aws/*/$(PLATFORM)))
e2e: $(KUBERNETES)/bin/kube-scheduler
	@for program in $(CLIS:%="$(PROGRAMS)/bin/%") "$(PROGRAMS)/bin/moto_server" "$(or $(AWS_PROVIDER),hashicorp/aws)"; do \
		test -e "$$program" || { echo "$$program is missing; run make programs, which needs micromamba" >&2; exit 2; }; \
	done
	rm -rf "$(MIRROR)"
	@$(MAKE) --silent install PLUGINS="$(MIRROR)" BINDIR="$(BUILD)/bin" > /dev/null
	@for registry in "$(MIRROR)"/*; do \
		folder="$$registry/hashicorp/aws/$(notdir $(patsubst %/,%,$(dir $(AWS_PROVIDER))))"; \
		mkdir -p "$$folder" && ln -s "$(AWS_PROVIDER)" "$$folder/" || exit; \
	done
	@$(MAKE) --no-print-directory -j $(CLIS:%=e2e-with-%) e2e-scheduler

# These run side by side, since each spends much of its time waiting.
e2e-with-%:
	EC2CAPACITY_PROGRAMS="$(abspath $(PROGRAMS))" EC2CAPACITY_MIRROR="$(MIRROR)" TF_ACC_TERRAFORM_PATH="$(abspath $(PROGRAMS))/bin/$*" \
		$(GO_TEST) -tags e2e -count=1 -parallel 8 -timeout 30m -run '$(E2E)' ./internal/testing/e2e

e2e-scheduler:
	EC2CAPACITY_KUBERNETES="$(abspath $(KUBERNETES))" $(GO_TEST) -tags e2e -count=1 -timeout 30m -v -run '$(E2E)' ./internal/testing/scheduler

# Checks against recorded third-party data, which is not in this repository.
reference:
	@test -d "$(REFERENCE)" || { echo "usage: make reference REFERENCE=folder" >&2; exit 2; }
	EC2CAPACITY_REFERENCE_DIR="$(abspath $(REFERENCE))" $(GO_TEST) -count=1 -tags reference -run '^TestReference' \
		$(sort $(dir $(shell grep -rl --include='*_test.go' '^func TestReference' ./internal)))

replay:
	@test -f "$(HISTORY)" || { echo "usage: make replay HISTORY=spot-history.csv.gz" >&2; exit 2; }
	go test -tags bench -run '^$$' -bench Replay -benchtime 1x -timeout 30m ./internal/testing/replay -history "$(abspath $(HISTORY))"

BENCH ?= .
bench:
	EC2CAPACITY_PROGRAMS="$(abspath $(PROGRAMS))" go test -tags bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 30m ./internal/testing/bench

vet:
	go vet -tags reference,e2e,bench,account ./...
	cd $(GENERATOR) && go vet ./...

lint: $(GOLANGCI_LINT)
	"$(GOLANGCI_LINT)" run ./...
	cd $(GENERATOR) && "$(GOLANGCI_LINT)" run ./...
	$(LOCAL) $(TERRAFORM) fmt -check -diff -recursive examples 2>&1

# tfplugindocs is handed the schema, so that it downloads nothing. It looks the provider up by its short name.
# The last step fills in the arguments and results, which tfplugindocs can neither group nor share between pages.
DOCS := docs
docs: build $(TFPLUGINDOCS)
	$(LOCAL) $(TERRAFORM) -chdir=examples/quickstart providers schema -json > "$(BUILD)/qualified-schema.json"
	sed 's|"registry[a-z.]*/ec2capacity/ec2capacity"|"ec2capacity"|' "$(BUILD)/qualified-schema.json" > "$(BUILD)/schema.json"
	rm -rf "$(DOCS)"
	"$(TFPLUGINDOCS)" generate --provider-name ec2capacity --providers-schema "$(BUILD)/schema.json" --rendered-website-dir "$(DOCS)" > /dev/null
	go run ./internal/testing/manual "$(DOCS)"

check-docs:
	$(MAKE) docs DOCS=.build/docs
	diff -ru docs .build/docs || { echo "docs/ is stale; run make docs" >&2; exit 1; }

catalog:
	cd $(GENERATOR) && go run . -moto "$(wildcard $(abspath $(PROGRAMS))/lib/python3.??/site-packages/moto/ec2/resources)"

cpu-performance:
	@test -d "$(REFERENCE)" || { echo "usage: make cpu-performance REFERENCE=folder" >&2; exit 2; }
	cd internal/testing/coremark && go run . -reference "$(abspath $(REFERENCE))"

programs:
	test -x "$(PROGRAMS)/bin/moto_server" || micromamba create -y -q -p "$(PROGRAMS)" -c conda-forge \
		terraform opentofu moto=5.1.22 flask flask-cors terraform-provider-aws=6.46

$(RELEASE_PROGRAMS)/bin/goreleaser:
	micromamba create -y -q -p "$(RELEASE_PROGRAMS)" -c conda-forge goreleaser=2 actionlint

$(KUBERNETES)/bin/kube-scheduler:
	micromamba create -y -q -p "$(KUBERNETES)" -c conda-forge kubernetes-server=1.34 etcd

$(BUILD)/tools/golangci-lint-%/bin/golangci-lint:
	micromamba create -y -q -p "$(BUILD)/tools/golangci-lint-$*" -c conda-forge golangci-lint=$*

$(BUILD)/tools/%/tfplugindocs:
	GOBIN="$(@D)" go install github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@$*
