variable "gpu" {
  description = "The model, such as h100, a100 or l40s."
  type        = string
  default     = "h100"
}

variable "gpus_per_instance" {
  description = "Least number of GPUs in one instance."
  type        = number
  default     = 8
}

variable "instance_count" {
  description = "How many instances you need."
  type        = number
  default     = 1
}

variable "block_duration" {
  description = "How long a Capacity Block should last."
  type        = string
  default     = "7d"
}

variable "regions" {
  description = "Names, or patterns such as eu-*. Null: every region that the account has enabled."
  type        = list(string)
  default     = null
}
