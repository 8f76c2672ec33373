"""Files that change a base model's tensors: LoRAs and their kin, and edited layers."""
