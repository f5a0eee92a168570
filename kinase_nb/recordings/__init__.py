"""What a learning rule would do with recorded spikes."""
