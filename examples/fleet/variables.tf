variable "name" {
  description = "Name of the fleet, its launch template and its parameter path."
  type        = string
  default     = "render"
}

variable "image_id" {
  description = "The AMI to boot."
  type        = string
}

variable "subnet_ids" {
  description = "Existing subnets."
  type        = list(string)
}

variable "total_vcpus" {
  description = "Size of the fleet, in vCPUs."
  type        = number
  default     = 64
}

variable "min_memory_gib_per_vcpu" {
  description = "Least memory for each vCPU, in GiB."
  type        = number
  default     = 4
}

variable "switch_at_savings_percent" {
  description = "Choose afresh when that would save this percent. Null: never for price."
  type        = number
  default     = null
}
