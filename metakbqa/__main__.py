from metakbqa.terminal.cli import main

raise SystemExit(main())
