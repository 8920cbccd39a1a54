from crosswave.cli.main import main

raise SystemExit(main())
