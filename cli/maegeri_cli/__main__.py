from maegeri_cli import main

main()
