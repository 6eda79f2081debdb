from nm_tools.cli import main

main()
