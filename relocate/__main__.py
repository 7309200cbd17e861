from relocate.cli.main import main

main()
