from tui_knn.views.reasons import bayes_blocks as bayes_blocks  # SHIM
