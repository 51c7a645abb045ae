// Package bench times whole `terraform plan`s against awsfake: this provider,
// hashicorp/aws, and a provider that does nothing. It holds only benchmarks,
// behind the build tag bench; `make bench` runs them and prints a report.
package bench
