"""Rate units that learn one sample at a time: the engine of ``kn.rules``, and RateNetwork."""
