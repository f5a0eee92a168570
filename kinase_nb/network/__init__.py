"""The spiking network. docs/development.md says which module does what."""
