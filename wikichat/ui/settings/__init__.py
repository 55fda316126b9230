"""Settings: models, appearance, the vault, privacy and the check-up."""
