from tui_knn.cli import main

main()
