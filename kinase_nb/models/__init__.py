"""The equations run over time. Each module holds a kernel and the function that users call."""
