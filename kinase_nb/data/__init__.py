"""Users' files and objects, read into ``Spikes`` and ``Patterns``; and results, written out."""
