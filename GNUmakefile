BUILD     := $(CURDIR)/.build
PROVIDER  := $(BUILD)/provider/terraform-provider-ec2capacity
GENERATOR := internal/snapshot/generator
TERRAFORM ?= terraform
# A conda prefix with moto, OpenTofu and hashicorp/aws; `make programs` fills it.
PROGRAMS  ?= $(BUILD)/programs

GOLANGCI_LINT_VERSION := v2.12.2
TFPLUGINDOCS_VERSION  := v0.25.0
GOLANGCI_LINT ?= $(BUILD)/tools/$(GOLANGCI_LINT_VERSION)/golangci-lint
TFPLUGINDOCS  ?= $(BUILD)/tools/$(TFPLUGINDOCS_VERSION)/tfplugindocs

# Terraform finds the provider in this checkout, and neither it nor the AWS SDK calls out.
LOCAL := TF_CLI_CONFIG_FILE="$(BUILD)/dev.tfrc" CHECKPOINT_DISABLE=1 AWS_EC2_METADATA_DISABLED=true

.PHONY: build demo test reference replay bench vet lint docs check-docs catalog programs

build:
	go build -o "$(PROVIDER)" .
	@printf 'provider_installation {\n  dev_overrides {\n    "ec2capacity/ec2capacity" = "%s"\n  }\n}\n' "$(BUILD)/provider" > "$(BUILD)/dev.tfrc"

demo: build
	@$(LOCAL) $(TERRAFORM) -chdir=examples/quickstart plan -compact-warnings -lock=false

test:
	go test -race -timeout 40m ./...

# Checks against recorded third-party data, which is not in this repository.
reference:
	@test -d "$(REFERENCE)" || { echo "usage: make reference REFERENCE=folder" >&2; exit 2; }
	EC2CAPACITY_REFERENCE_DIR="$(abspath $(REFERENCE))" go test -count=1 -tags reference -run '^TestReference' ./...

replay:
	@test -f "$(HISTORY)" || { echo "usage: make replay HISTORY=spot-history.csv.gz" >&2; exit 2; }
	go test -tags bench -run '^$$' -bench Replay -benchtime 1x -timeout 30m ./internal/replay \
		-history "$(abspath $(HISTORY))" -plot "$(CURDIR)/templates/guides/quiet-plans.svg"

BENCH ?= .
bench:
	EC2CAPACITY_PROGRAMS="$(abspath $(PROGRAMS))" go test -tags bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 30m ./internal/bench

vet:
	go vet -tags reference,e2e,bench ./...
	cd $(GENERATOR) && go vet ./...

lint: $(GOLANGCI_LINT)
	"$(GOLANGCI_LINT)" run ./...
	cd $(GENERATOR) && "$(GOLANGCI_LINT)" run ./...
	$(LOCAL) $(TERRAFORM) fmt -check -diff -recursive examples 2>&1

# tfplugindocs is handed the schema, so that it downloads nothing. It looks the provider up by its short name.
DOCS := docs
docs: build $(TFPLUGINDOCS)
	$(LOCAL) $(TERRAFORM) -chdir=examples/quickstart providers schema -json > "$(BUILD)/qualified-schema.json"
	sed 's|"registry[a-z.]*/ec2capacity/ec2capacity"|"ec2capacity"|' "$(BUILD)/qualified-schema.json" > "$(BUILD)/schema.json"
	rm -rf "$(DOCS)"
	"$(TFPLUGINDOCS)" generate --provider-name ec2capacity --providers-schema "$(BUILD)/schema.json" --rendered-website-dir "$(DOCS)" > /dev/null

check-docs:
	$(MAKE) docs DOCS=.build/docs
	diff -ru docs .build/docs || { echo "docs/ is stale; run make docs" >&2; exit 1; }

catalog:
	cd $(GENERATOR) && go run . -moto "$(wildcard $(abspath $(PROGRAMS))/lib/python3.??/site-packages/moto/ec2/resources)"

programs:
	test -x "$(PROGRAMS)/bin/moto_server" || micromamba create -y -q -p "$(PROGRAMS)" -c conda-forge \
		terraform opentofu moto=5.1.22 flask flask-cors terraform-provider-aws=6.46

$(BUILD)/tools/%/golangci-lint:
	GOBIN="$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*

$(BUILD)/tools/%/tfplugindocs:
	GOBIN="$(@D)" go install github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@$*
