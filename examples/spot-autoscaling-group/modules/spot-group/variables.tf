variable "name" {
  description = "Start of the names of the group and its launch template. No other group in the region may use it."
  type        = string
}

variable "image_id" {
  description = "The AMI to boot."
  type        = string
}

variable "subnet_ids_by_zone" {
  description = "Subnet IDs by zone name. The keys must be known at plan."
  type        = map(string)
}

variable "security_group_ids" {
  description = "Security groups of the instances. Null: the VPC's default."
  type        = list(string)
  default     = null
}

variable "min_vcpus" {
  description = "Fewest vCPUs. Null: no bound."
  type        = number
  default     = null
}

variable "max_vcpus" {
  description = "Most vCPUs. Null: no bound."
  type        = number
  default     = null
}

variable "min_memory_gib" {
  description = "Least memory, in GiB. Null: no bound."
  type        = number
  default     = null
}

variable "min_size" {
  description = "Fewest instances."
  type        = number
}

variable "max_size" {
  description = "Most instances."
  type        = number
}

variable "switch_at_savings_percent" {
  description = "Choose afresh when that would save this percent. Null: never for price."
  type        = number
  default     = null
}
