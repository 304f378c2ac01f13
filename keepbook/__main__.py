from keepbook.cli import main

main()
