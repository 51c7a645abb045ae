variable "name" {
  description = "Name of the launch template."
  type        = string
  default     = "app"
}

variable "min_memory_gib" {
  description = "Least memory, in GiB."
  type        = number
  default     = 16
}

variable "hold" {
  description = "Hold the deployed type. That reads the account, so tests on a snapshot turn it off."
  type        = bool
  default     = true
}

variable "switch_at_savings_percent" {
  description = "Choose afresh when that would save this percent. Null: never for price."
  type        = number
  default     = null
}
