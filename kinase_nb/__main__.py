"""``python -m kinase_nb`` is ``kinase-nb``."""

from kinase_nb.cli import main

raise SystemExit(main())
