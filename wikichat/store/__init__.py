"""Everything on disk: the vault's files, and the device's indexes and settings."""
