variable "name" {
  description = "Name of the launch template."
  type        = string
  default     = "app"
}

variable "image_id" {
  description = "The AMI to boot."
  type        = string
}

variable "min_vcpus" {
  description = "Fewest vCPUs."
  type        = number
  default     = 4
}

variable "min_memory_gib" {
  description = "Least memory, in GiB."
  type        = number
  default     = 16
}

variable "switch_at_savings_percent" {
  description = "Choose afresh when that would save this percent. Null: never for price."
  type        = number
  default     = null
}
